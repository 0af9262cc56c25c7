//! `ControlFlow`, and what the three types that work with `?` have in common.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlFlow<B, C = ()> {
    Continue(C),
    Break(B),
}

impl<B, C> ControlFlow<B, C> {
    pub fn is_break(&self) -> bool {
        matches!(self, Self::Break(_))
    }

    pub fn is_continue(&self) -> bool {
        matches!(self, Self::Continue(_))
    }

    pub fn break_value(self) -> Option<B> {
        Self::split(self).err()
    }

    pub fn continue_value(self) -> Option<C> {
        Self::split(self).ok()
    }

    pub fn map_break<T, F: FnOnce(B) -> T>(self, f: F) -> ControlFlow<T, C> {
        ControlFlow::join(Self::split(self).map_err(f))
    }

    pub fn map_continue<T, F: FnOnce(C) -> T>(self, f: F) -> ControlFlow<B, T> {
        ControlFlow::join(Self::split(self).map(f))
    }
}

/// A type that is a `Result` by another name.
pub trait Try {
    type Output;
    type Stop;

    fn split(value: Self) -> Result<Self::Output, Self::Stop>;
    fn join(result: Result<Self::Output, Self::Stop>) -> Self;
}

impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Stop = E;

    fn split(value: Self) -> Self {
        value
    }

    fn join(result: Self) -> Self {
        result
    }
}

impl<T> Try for Option<T> {
    type Output = T;
    type Stop = ();

    fn split(value: Self) -> Result<T, ()> {
        value.ok_or(())
    }

    fn join(result: Result<T, ()>) -> Self {
        result.ok()
    }
}

impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;
    type Stop = B;

    fn split(value: Self) -> Result<C, B> {
        match value {
            Self::Continue(value) => Ok(value),
            Self::Break(value) => Err(value),
        }
    }

    fn join(result: Result<C, B>) -> Self {
        match result {
            Ok(value) => Self::Continue(value),
            Err(value) => Self::Break(value),
        }
    }
}
