pub trait From<T>: Sized {
    fn from(value: T) -> Self;
}

pub trait Into<T>: Sized {
    fn into(self) -> T;
}

pub trait TryFrom<T>: Sized {
    type Error;
    fn try_from(value: T) -> Result<Self, Self::Error>;
}

pub trait TryInto<T>: Sized {
    type Error;
    fn try_into(self) -> Result<T, Self::Error>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Infallible {}

pub fn identity<T>(value: T) -> T {
    value
}

impl<T> From<T> for T {
    fn from(value: T) -> T {
        value
    }
}

impl<T, U: From<T>> Into<U> for T {
    fn into(self) -> U {
        <U as From<T>>::from(self)
    }
}

impl<T, U: Into<T>> TryFrom<U> for T {
    type Error = Infallible;

    fn try_from(value: U) -> Result<T, Infallible> {
        Ok(<U as Into<T>>::into(value))
    }
}

impl<T, U: TryFrom<T>> TryInto<U> for T {
    type Error = U::Error;

    fn try_into(self) -> Result<U, U::Error> {
        <U as TryFrom<T>>::try_from(self)
    }
}

macro_rules! view {
    ($name:ident $method:ident $($mut:tt)?) => {
        pub trait $name<T: ?Sized> {
            fn $method(& $($mut)? self) -> & $($mut)? T;
        }

        impl<T: ?Sized + $name<U>, U: ?Sized> $name<U> for &mut T {
            fn $method(& $($mut)? self) -> & $($mut)? U {
                <T as $name<U>>::$method(*self)
            }
        }

        impl<T> $name<[T]> for [T] {
            fn $method(& $($mut)? self) -> & $($mut)? [T] {
                self
            }
        }

        impl<T, const N: usize> $name<[T]> for [T; N] {
            fn $method(& $($mut)? self) -> & $($mut)? [T] {
                self
            }
        }
    };
}

view!(AsRef as_ref);
view!(AsMut as_mut mut);

impl<T: ?Sized + AsRef<U>, U: ?Sized> AsRef<U> for &T {
    fn as_ref(&self) -> &U {
        <T as AsRef<U>>::as_ref(*self)
    }
}
