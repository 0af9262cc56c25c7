//! `Option`, `Result`, `bool` and `mem`.

use cudarun_device::corelib::{Methods, mem};

use crate::seen;

type Maybe = Option<u8>;
type Either = Result<u8, i8>;

/// Compares methods that change their receiver.
macro_rules! changes {
    ($this:ident: $($name:ident($($arg:expr),*))*) => {$(
        same!($this:
            { let mut it = $this; (format!("{:?}", Methods::<Maybe>::$name(&mut it $(, $arg)*)), it) },
            { let mut it = $this; (format!("{:?}", it.$name($($arg),*)), it) });
    )*};
}

#[test]
fn options() {
    for a in [None, Some(1), Some(2)] {
        let (by_ref, of_ref, nested) = (&a, a.as_ref(), a.map(|x| (x > 1).then_some(x)));
        methods!(Maybe, by_ref(): is_some is_none as_ref);
        methods!(Maybe, a(): unwrap unwrap_or_default);
        methods!(Maybe, a("why"): expect ok_or);
        methods!(Maybe, a(9): unwrap_or);
        methods!(Maybe, a(|| seen(9)): unwrap_or_else ok_or_else);
        methods!(Maybe, a(|x| seen(x) > 1): is_some_and is_none_or map);
        methods!(Maybe, a(|x| seen(*x) > 1): filter);
        methods!(Maybe, a(9, seen): map_or);
        methods!(Maybe, a(|| seen(9), seen): map_or_else);
        methods!(Option<&u8>, of_ref(): copied cloned);
        methods!(Option<Maybe>, nested(): flatten);
        same!(a: Methods::<Option<&u8>>::as_deref(&of_ref), of_ref);
        same!(a: Methods::<Option<&mut u8>>::as_deref_mut(&mut { a }.as_mut()), a);
        same!(a: Methods::<Option<&mut u8>>::copied({ a }.as_mut()), a);
        changes!(a: take() as_mut() replace(9) insert(9) get_or_insert(9) get_or_insert_with(|| seen(9)));
        for b in [None, Some(7)] {
            methods!(Maybe, a(b): and or xor zip);
            methods!(Maybe, a(|| seen(b)): or_else);
            methods!(Maybe, a(|x| seen((x, b)).1): and_then);
        }
    }
}

#[test]
fn results() {
    for a in [Ok(1), Ok(2), Err(3)] {
        let by_ref = &a;
        methods!(Either, by_ref(): is_ok is_err as_ref);
        methods!(Either, a(): ok err unwrap unwrap_err unwrap_or_default);
        methods!(Either, a("why"): expect expect_err);
        methods!(Either, a(9): unwrap_or);
        methods!(Either, a(|x| seen(x) > 1): is_ok_and map map_err);
        methods!(Either, a(|x| seen(x) as u8): unwrap_or_else);
        methods!(Either, a(9, seen): map_or);
        for b in [Ok(7), Err(8)] as [Either; 2] {
            methods!(Either, a(|x| seen((x, b)).1): and_then or_else);
        }
    }
}

#[test]
fn bools() {
    for a in [false, true] {
        methods!(bool, a(|| seen(1)): then);
        methods!(bool, a(1): then_some);
    }
}

#[test]
fn values_change_places() {
    let (mut a, mut b) = ([1, 2], [3, 4]);
    mem::swap(&mut a, &mut b);
    assert_eq!((mem::replace(&mut a, [5, 6]), mem::take(&mut b)), ([3, 4], [1, 2]));
    assert_eq!((a, b), ([5, 6], [0, 0]));
}
