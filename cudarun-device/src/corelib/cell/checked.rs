//! `RefCell`, which counts its borrows at run time.

#![allow(unsafe_code)]

use core::cell::{Cell, UnsafeCell};
use core::cmp::Ordering;

use crate::corelib::ops::{Deref, DerefMut, Drop};
use crate::intrinsics;

#[derive(Default)]
pub struct RefCell<T> {
    /// How many `Ref`s there are, or the negative of how many `RefMut`s.
    loans: Cell<isize>,
    value: UnsafeCell<T>,
}

#[derive(Debug)]
pub struct BorrowError;

#[derive(Debug)]
pub struct BorrowMutError;

/// One borrow, which has added `step` to the count.
struct Loan<'a> {
    loans: &'a Cell<isize>,
    step: isize,
}

impl<'a> Loan<'a> {
    fn new(loans: &'a Cell<isize>, step: isize) -> Self {
        loans.set(loans.get() + step);
        Self { loans, step }
    }

    fn another(&self) -> Self {
        Self::new(self.loans, self.step)
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.loans.set(self.loans.get() - self.step);
    }
}

impl<T> RefCell<T> {
    pub fn new(value: T) -> Self {
        Self { loans: Cell::new(0), value: UnsafeCell::new(value) }
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }

    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }

    pub fn try_borrow(&self) -> Result<Ref<'_, T>, BorrowError> {
        // SAFETY: the loan keeps writers away for as long as the reference is used.
        let value = unsafe { self.try_borrow_unguarded() }?;
        Ok(Ref { value, loan: Loan::new(&self.loans, 1) })
    }

    pub unsafe fn try_borrow_unguarded(&self) -> Result<&T, BorrowError> {
        if self.loans.get() < 0 {
            return Err(BorrowError);
        }
        // SAFETY: there is no writer, and the caller promises that none comes.
        Ok(unsafe { intrinsics::reference(self.as_ptr()) })
    }

    pub fn try_borrow_mut(&self) -> Result<RefMut<'_, T>, BorrowMutError> {
        if self.loans.get() != 0 {
            return Err(BorrowMutError);
        }
        // SAFETY: there is no other borrow, and the loan keeps it so.
        let value = unsafe { intrinsics::reference_mut(self.as_ptr()) };
        Ok(RefMut { value, loan: Loan::new(&self.loans, -1) })
    }

    pub fn borrow(&self) -> Ref<'_, T> {
        match self.try_borrow() {
            Ok(borrowed) => borrowed,
            Err(BorrowError) => panic!("RefCell already mutably borrowed"),
        }
    }

    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        match self.try_borrow_mut() {
            Ok(borrowed) => borrowed,
            Err(BorrowMutError) => panic!("RefCell already borrowed"),
        }
    }

    pub fn replace(&self, value: T) -> T {
        let own = self.borrow_mut();
        core::mem::replace(own.value, value)
    }

    pub fn replace_with<F: FnOnce(&mut T) -> T>(&self, f: F) -> T {
        let own = self.borrow_mut();
        let value = f(own.value);
        core::mem::replace(own.value, value)
    }

    pub fn swap(&self, other: &Self) {
        let (own, other) = (self.borrow_mut(), other.borrow_mut());
        core::mem::swap(own.value, other.value);
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }
}

impl<T> From<T> for RefCell<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Clone> Clone for RefCell<T> {
    fn clone(&self) -> Self {
        let own = self.borrow();
        Self::new(T::clone(own.value))
    }

    fn clone_from(&mut self, source: &Self) {
        let source = source.borrow();
        T::clone_from(self.get_mut(), source.value);
    }
}

macro_rules! comparisons {
    ($($method:ident $output:ty),*) => {$(
        fn $method(&self, other: &Self) -> $output {
            let (own, other) = (self.borrow(), other.borrow());
            T::$method(own.value, other.value)
        }
    )*};
}

impl<T: PartialEq> PartialEq for RefCell<T> {
    comparisons!(eq bool);
}

impl<T: Eq> Eq for RefCell<T> {}

impl<T: PartialOrd> PartialOrd for RefCell<T> {
    comparisons!(partial_cmp Option<Ordering>, lt bool, le bool, gt bool, ge bool);
}

impl<T: Ord> Ord for RefCell<T> {
    comparisons!(cmp Ordering);
}

// None of a guard's functions is a method, so that those of a `T` stay in reach.
macro_rules! guard {
    ($name:ident $($mut:tt)?) => {
        pub struct $name<'a, T: ?Sized> {
            value: &'a $($mut)? T,
            loan: Loan<'a>,
        }

        impl<T: ?Sized> Deref for $name<'_, T> {
            type Target = T;

            fn deref(&self) -> &T {
                self.value
            }
        }

        impl<'a, T: ?Sized> $name<'a, T> {
            pub fn map<U: ?Sized, F>(whole: Self, f: F) -> $name<'a, U>
            where
                F: FnOnce(& $($mut)? T) -> & $($mut)? U,
            {
                $name { value: f(whole.value), loan: whole.loan }
            }

            pub fn map_split<U: ?Sized, V: ?Sized, F>(whole: Self, f: F) -> ($name<'a, U>, $name<'a, V>)
            where
                F: FnOnce(& $($mut)? T) -> (& $($mut)? U, & $($mut)? V),
            {
                let (first, second) = f(whole.value);
                ($name { value: first, loan: whole.loan.another() }, $name { value: second, loan: whole.loan })
            }

            pub fn filter_map<U: ?Sized, F>(whole: Self, f: F) -> Result<$name<'a, U>, Self>
            where
                F: FnOnce(& $($mut)? T) -> Option<& $($mut)? U>,
            {
                // SAFETY: the original is used again only if nothing is left of the copy.
                match f(unsafe { intrinsics::read(&whole.value) }) {
                    Some(value) => Ok($name { value, loan: whole.loan }),
                    None => Err(whole),
                }
            }
        }
    };
}

guard!(Ref);
guard!(RefMut mut);

impl<T: ?Sized> Ref<'_, T> {
    pub fn clone(original: &Self) -> Self {
        Self { value: original.value, loan: original.loan.another() }
    }
}

impl<T: ?Sized> DerefMut for RefMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value
    }
}
