//! String building for `const` code, which has no `format!`.

const CAPACITY: usize = 2048;

/// Text that stops growing at its capacity.
pub struct Text {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Text {
    #[inline]
    pub(super) const fn new() -> Self {
        Self { bytes: [0; CAPACITY], len: 0 }
    }

    #[inline]
    pub(super) const fn len(&self) -> usize {
        self.len
    }

    /// `len` comes from an earlier call of [`Text::len`].
    #[inline]
    pub const fn truncate(&mut self, len: usize) {
        self.len = len;
    }

    #[inline]
    pub const fn push(&mut self, text: &str) -> &mut Self {
        let mut take = text.len();
        while take > CAPACITY - self.len || !text.is_char_boundary(take) {
            take -= 1;
        }
        let room = self.bytes.split_at_mut(self.len).1.split_at_mut(take).0;
        room.copy_from_slice(text.as_bytes().split_at(take).0);
        self.len += take;
        self
    }

    #[inline]
    pub const fn number(&mut self, value: usize) -> &mut Self {
        if value >= 10 {
            self.number(value / 10);
        }
        self.push("0123456789".split_at(value % 10).1.split_at(1).0)
    }

    /// `1 byte` or `8 bytes`.
    #[inline]
    pub const fn bytes(&mut self, count: usize) -> &mut Self {
        self.number(count).push(if count == 1 { " byte" } else { " bytes" })
    }

    #[inline]
    pub const fn as_str(&self) -> &str {
        match std::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
