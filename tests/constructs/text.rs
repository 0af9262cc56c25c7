//! `char` and `str`.

cases! {
    strings {
        impl Seen for char {
            fn show(self, log: &mut Log<'_>) { log.word(self as u64 ^ 20 << 56) }
        }

        impl Seen for &str {
            fn show(self, log: &mut Log<'_>) {
                log.word(self.bytes().fold(self.len() as u64, |sum, byte| sum * 257 + byte as u64))
            }
        }

        const EDGES: [char; 16] = [
            '\0', '\n', '\'', '9', 'G', 'z', '\u{7f}', '\u{a0}', 'ß', 'İ', 'ǅ', '½', '\u{d7ff}', '\u{e000}', '𐐀', char::MAX,
        ];
        static WORDS: &[&str] = &["", "a", " é €\t𝄞 ", "one,two,,three,", "true", "x\r\n\ny\rz\n", "aaa", "One,TWO"];
        const NAME: &str = "aaa";
        const NAME_LEN: usize = NAME.len();

        fn some_char(n: u32) -> char {
            match n / 16 {
                0 => EDGES[n as usize],
                1 => (n * 37) as u8 as char,
                _ => char::from_u32(noise(n, 1) as u32 % 0x2200).unwrap(),
            }
        }

        fn some_text(n: u32) -> &'static str { WORDS[n as usize % WORDS.len()] }

        fn is<const WANTED: char>(c: char) -> bool { c == WANTED }

        const fn fnv(text: &str) -> u32 {
            let (bytes, mut hash, mut at) = (text.as_bytes(), 0x811c_9dc5u32, 0);
            while at < bytes.len() {
                hash = (hash ^ bytes[at] as u32).wrapping_mul(0x0100_0193);
                at += 1;
            }
            hash
        }

        const KEY: u32 = fnv("key");
        fn size(data: impl AsRef<[u8]>) -> usize { data.as_ref().len() }
    }

    fn characters_convert_and_compare(n, log) {
        let c = some_char(n);
        log.see(match c { 'a'..='z' | 'A'..='Z' => 1u8, '0'..':' => 2, '\n' | char::MAX => 3, '\u{80}'.. => 4, _ => 5 });
        log.see(((c as u8, c as i16), (c as i64, c as u128)));
        log.see((65 as char, char::from(n as u8)));
        log.see((u32::from(c), u64::from(c)));
        log.see((u8::try_from(c).ok(), u16::try_from(c).ok()));
        log.see((char::try_from(0xd7f0 + n * 40).ok(), core::char::from_u32(0x10_ffe0 + n)));
        log.see((c.cmp(&'a'), c.clamp('0', 'z')));
        log.see((c.max('é'), char::default()));
        log.see([c < 'a', c == 'z', is::<'9'>(c), ('a'..='z').contains(&c)]);
        log.see((c.to_digit(n % 35 + 2), char::from_digit(n, 36)));
        log.all(('/'..='{').step_by(5).map(|it| it.to_digit(n % 35 + 2)));
    }

    fn characters_have_properties(n, log) {
        let mut c = some_char(n);
        log.see([c.is_alphabetic(), c.is_lowercase(), c.is_uppercase(), c.is_numeric(), c.is_alphanumeric()]);
        log.see([c.is_whitespace(), c.is_control(), c.is_ascii(), c.is_ascii_graphic(), c.is_ascii_hexdigit()]);
        log.all(c.to_lowercase().chain(c.to_uppercase().rev()));
        log.all(c.escape_unicode().chain(c.escape_default()));
        log.all(c.escape_debug());
        log.see(&*c.encode_utf8(&mut [0; 4]));
        let mut units = [0xd800, 0xdc00, n as u16 * 1000];
        c.encode_utf16(&mut units);
        log.all(char::decode_utf16(units).map(|it| it.map_or_else(|error| error.unpaired_surrogate().into(), u32::from)));
        c.make_ascii_uppercase();
        log.see((c.to_ascii_lowercase(), c.eq_ignore_ascii_case(&'z')));
    }

    fn ranges_of_characters_skip_surrogates(n, log) {
        let c = some_char(n);
        log.all((c..=char::MAX).take(3));
        log.all(('\0'..=c).rev().take(3));
        log.all((c..'\u{e002}').step_by(20_000));
        log.see((('a'..c).count(), ('\u{d7f0}'..).nth(n as usize)));
    }

    fn strings_are_values(n, log) {
        let (text, other) = (some_text(n), some_text(n / 8));
        log.see(match text { "" => 0u8, NAME => 1, "a" | "true" => 2, _ => 3 });
        log.see(((text == other, text.cmp(other)), (text.len(), [0u8; NAME_LEN].len())));
        log.see((fnv(text) ^ KEY, size(text)));
        log.all(text.chars());
        log.all(text.char_indices().rev());
        log.all(text.bytes().rev().skip(1));
        let at = n as usize / 8;
        log.see((text.get(at..), text.get(1..=at)));
        log.see(text.split_at_checked(at));
        let mut chars = text.chars();
        log.see(((chars.next(), chars.next_back()), chars.as_str()));
        log.see((text.parse::<bool>().ok(), text.parse::<char>().ok()));
        log.see(text.eq_ignore_ascii_case("ONE,two"));
    }

    fn strings_are_searched(n, log) {
        let (text, other) = (some_text(n), some_text(n / 8));
        log.see([text.starts_with(other), text.ends_with(','), text.contains(char::is_whitespace)]);
        log.see([text.find(other), text.rfind(other), text.find(['€', 'w']), text.rfind(|c: char| c > 'o')]);
        log.see((text.strip_prefix("one"), text.strip_suffix('a')));
        log.see((text.split_once(','), text.rsplit_once(other)));
        log.see([text.trim(), text.trim_ascii(), text.trim_start_matches(other), text.trim_matches([',', 'o'])]);
        log.all(text.split(other));
        log.all(text.split(',').rev());
        log.all(text.lines().chain(text.lines().rev()));
        log.all(text.split_whitespace().chain(text.split_ascii_whitespace().rev()));
    }

    fn bytes_become_strings(n, log) {
        let mut bytes = *b"a\xc3\xa9\xe2\x82\xac\xf0\x9d\x84\x9e";
        for salt in 0..24 {
            let mut bytes = bytes;
            let bits = noise(n + 64 * salt, 4).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20;
            bytes[bits as usize % 10] ^= (bits >> 8) as u8 >> (bits >> 16 & 3);
            match core::str::from_utf8(&bytes[..10 - (bits >> 20) as usize % 3]) {
                Ok(text) => log.see(text.chars().last()),
                Err(error) => log.see((error.valid_up_to(), error.error_len())),
            }
        }
        let text = core::str::from_utf8_mut(&mut bytes).unwrap();
        text.make_ascii_uppercase();
        log.see(&text[..3]);
    }
}
