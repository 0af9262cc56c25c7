//! Sorting, searching and reshaping slices.

cases! {
    reshaped {
        fn digits<const N: usize>(n: u32) -> [u32; N] {
            core::array::from_fn(|at| (noise(n + 3, at as u64 * 2 + 1) % 10) as u32)
        }

        fn flat(result: Result<usize, usize>) -> (bool, usize) {
            (result.is_ok(), result.unwrap_or_else(|at| at))
        }
    }

    fn sorts(n, log) {
        let (data, len) = (digits::<12>(n), n as usize % 13);
        let [mut a, mut b, mut c, mut d] = [data; 4];
        a[..len].sort();
        b.sort_unstable_by(|a, b| b.cmp(a));
        c[..len].sort_by_key(|it| core::cmp::Reverse(it % 3));
        d.sort_unstable_by_key(|it| it / 4);
        log.see([a, b, c, d]);
        let mut floats = data.map(|it| (it as f32 - 4.0) / (it % 2) as f32);
        floats.iter_mut().filter(|it| it.is_nan()).for_each(|it| *it = -0.0);
        floats.sort_by(f32::total_cmp);
        log.see(floats);
        let mut pairs: [(u32, usize); 5] = core::array::from_fn(|at| (data[at] % 2, 9 - at));
        pairs.sort_unstable();
        log.see(pairs);
    }

    fn searches(n, log) {
        let mut data = digits::<9>(n);
        let data = &mut data[..n as usize % 10];
        log.see([data.starts_with(&digits::<2>(n)), data.ends_with(&data[data.len() / 2..]), data.ends_with(&[1])]);
        data.sort();
        log.all((0..11).map(|wanted| flat(data.binary_search(&wanted))));
        log.see(flat(data.binary_search_by(|it| (it * 2).cmp(&7))));
    }

    fn moves(n, log) {
        let (data, at) = ([1u8, 2, 3, 4, 5, 6, 7], n as usize % 8);
        let [mut a, mut b, mut c, mut d] = [data; 4];
        a.rotate_left(at);
        b[1..].rotate_right(at.min(6));
        c.copy_within(at / 2..at / 2 + 3, n as usize / 8 % 5);
        d.copy_within(at.., 0);
        d.copy_within(..=2, at / 2);
        log.see([a, b, c, d]);
    }

    fn arrays_within(n, log) {
        let mut data = digits::<8>(n);
        let part = &mut data[n as usize % 9..];
        let (whole, rest) = part.as_chunks::<3>();
        log.see((whole, rest));
        log.see((whole.as_flattened(), part.first_chunk::<2>()));
        for [a, b] in part.as_chunks_mut().0 {
            *a += *b;
        }
        if let Some([first]) = part.first_chunk_mut() {
            *first = n;
        }
        let mut square = [[1, 2], [3, 4]];
        square.as_flattened_mut()[n as usize % 4] = n;
        log.see((data, square));
    }

    fn bytes(n, log) {
        const BASES: &[u8] = b"AC\x00T";
        log.see((BASES[n as usize % 4], *b"\xffz"));
        log.see(matches!(&BASES[..n as usize % 4], b"AC"));
        let bytes = (noise(n, 2) >> 2).to_le_bytes();
        log.see((f64::from_le_bytes(bytes), (n as f32).to_le_bytes()));
        log.see(half::f16::from_le_bytes([bytes[0], bytes[1]]).to_le_bytes());
    }

    fn optional(n, log) {
        let mut data = digits::<3>(n);
        let mut maybe = (n % 2 == 0).then_some(&mut data[..]);
        if let Some(it) = maybe.as_deref_mut() {
            it[0] = n;
        }
        log.see(maybe.as_deref());
        let mut best = (n % 3 == 0).then_some(n);
        *best.get_or_insert(7) += 1;
        log.all([best, None, n.checked_sub(9)].iter().flatten());
    }

    fn empty_literals(n, log) {
        fn rest(data: &mut [u32], from: usize) -> &mut [u32] {
            data.get_mut(from..).unwrap_or(&mut [])
        }
        let (mut data, at) = (digits::<5>(n), n as usize % 8);
        rest(&mut data, at).fill(1);
        let part = data.get_mut(at + 1..).unwrap_or(&mut []);
        part.iter_mut().for_each(|it| *it += 2);
        log.see(data.get(at..).unwrap_or(&[]));
        log.see(data.get_mut(3..).unwrap_or(&mut []).len());
        log.see(data.get(at..at + 2).or(Some(&[7, 8, 9])));
        log.see(data.get(..at).unwrap_or(&&[n][..]));
        let chosen = if at > 5 { &[] } else { data.get(at..).unwrap() };
        log.see(chosen);
        let none: &'static mut [u32] = &mut [];
        let either = if n % 2 == 0 { &mut data[1..] } else { none };
        either.reverse();
        log.see(data);
    }

    fn taken_and_stepped(n, log) {
        let (mut data, [a, b]) = (digits::<12>(n), [n as usize % 15, n as usize / 13]);
        data.iter_mut().take(a).skip(b).step_by(3).for_each(|it| *it += 10);
        log.all(data.iter().copied().enumerate().take(a).skip(b).step_by(2).rev());
        log.all(data.chunks(5).take(b).step_by(2).map(|it| it.len()));
        log.all((-100..120i8).take(a * 20).skip(b).step_by(50));
        log.all((b..).zip(data.iter().take(a)).skip(1).step_by(4).map(|(at, it)| at + *it as usize));
        log.all((250..=255u8).skip(b).step_by(a + 1));
        let mut steps = data.iter().skip(b).take(a).take(usize::MAX).step_by(2);
        log.see((steps.len(), steps.next().copied()));
        log.see((steps.nth(1).copied(), steps.next_back().copied()));
        log.see(steps.len());
    }
}
