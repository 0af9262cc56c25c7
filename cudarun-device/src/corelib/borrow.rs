pub trait Borrow<Borrowed: ?Sized> {
    fn borrow(&self) -> &Borrowed;
}

pub trait BorrowMut<Borrowed: ?Sized>: Borrow<Borrowed> {
    fn borrow_mut(&mut self) -> &mut Borrowed;
}

macro_rules! impls {
    ($name:ident $method:ident $($mut:tt)?) => {
        impl<T: ?Sized> $name<T> for T {
            fn $method(& $($mut)? self) -> & $($mut)? T {
                self
            }
        }

        impl<T: ?Sized> $name<T> for &mut T {
            fn $method(& $($mut)? self) -> & $($mut)? T {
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

impls!(Borrow borrow);
impls!(BorrowMut borrow_mut mut);

impl<T: ?Sized> Borrow<T> for &T {
    fn borrow(&self) -> &T {
        self
    }
}
