//! The ranges as values. `iter` has them as iterators, and `slice` as indices.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range<Idx> {
    pub start: Idx,
    pub end: Idx,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeInclusive<Idx> {
    pub(crate) start: Idx,
    pub(crate) end: Idx,
    /// Makes it empty where the ends cannot, as after the type's last value.
    pub(crate) is_exhausted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeFrom<Idx> {
    pub start: Idx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangeTo<Idx> {
    pub end: Idx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangeToInclusive<Idx> {
    pub end: Idx,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RangeFull;

impl<Idx> RangeInclusive<Idx> {
    pub fn new(start: Idx, end: Idx) -> Self {
        Self { start, end, is_exhausted: false }
    }

    pub fn start(&self) -> &Idx {
        &self.start
    }

    pub fn into_inner(self) -> (Idx, Idx) {
        (self.start, self.end)
    }

    pub fn end(&self) -> &Idx {
        &self.end
    }
}

// A NaN at either end makes a range empty.
#[allow(clippy::neg_cmp_op_on_partial_ord)]
impl<Idx: PartialOrd> Range<Idx> {
    pub fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
}

#[allow(clippy::neg_cmp_op_on_partial_ord)]
impl<Idx: PartialOrd> RangeInclusive<Idx> {
    pub fn is_empty(&self) -> bool {
        self.is_exhausted | !(self.start <= self.end)
    }
}

macro_rules! contains {
    ($($name:ident |$range:ident, $item:ident| $test:expr;)*) => {$(
        impl<Idx: PartialOrd> $name<Idx> {
            pub fn contains<U>(&self, $item: &U) -> bool
            where
                Idx: PartialOrd<U>,
                U: ?Sized + PartialOrd<Idx>,
            {
                let $range = self;
                $test
            }
        }
    )*};
}

contains! {
    Range |range, item| range.start <= *item && *item < range.end;
    RangeInclusive |range, item| !range.is_exhausted && range.start <= *item && *item <= range.end;
    RangeFrom |range, item| range.start <= *item;
    RangeTo |range, item| *item < range.end;
    RangeToInclusive |range, item| *item <= range.end;
}
