//! A macro's variables and labels are its own.

use cudarun::prelude::*;

crate::fragments::twins! {
    names {
        macro_rules! doubled { ($e:expr) => {{ let x = 2; x * $e }}; }
        macro_rules! advance { ($a:ident, $b:ident) => { let t = $a; $a = $b; $b += t; }; }
        macro_rules! largest {
            ($e:expr) => { $e };
            ($e:expr, $($rest:expr),+) => {{ let (a, b) = ($e, largest!($($rest),+)); if a > b { a } else { b } }};
        }
        macro_rules! gather {
            ([$($name:ident)*]) => { [$($name),*] };
            ([$($name:ident)*] $e:expr $(, $rest:expr)*) => {{ let v = $e; gather!([$($name)* v] $($rest),*) }};
        }
        macro_rules! twice { ($body:block) => { 'again: for round in 0..3 { if round == 2 { break 'again; } $body } }; }
        macro_rules! offset { ($e:expr) => { step($e) }; }
        macro_rules! or_else { ($e:expr, $other:expr) => { match $e { None => $other, Some(x) => Some(x + $other.unwrap_or(7)) } }; }
        macro_rules! point { ($y:expr) => {{ let x = 1; let Point { x, y } = Point { x, y: $y }; x + y * $y }}; }
        macro_rules! both { ($name:ident => $e:expr) => { (|$name: u32, x: u32| x * 100 + $e)(1, 2) }; }

        fn step(n: u32) -> u32 { n + 1 }
        struct Point { x: u32, y: u32 }
    }

    fn a_macro_s_variable_hides_nothing(n, log) {
        let (x, mut t, mut a) = (n, n + 1, 5);
        log.see(doubled!(x + doubled!(x)));
        advance!(t, a);
        log.see([t, a, largest!(x, a, t)]);
        log.see(gather!([] n, n + 1, n + 2));
        log.see(or_else!(n.checked_sub(5), Some(x)));
        log.see(or_else!(n.checked_sub(5), None::<u32>));
        log.see(point!(x));
        log.see(both!(x => x));
    }

    fn a_macro_sees_what_was_there_at_its_definition(n, log) {
        let mut total = n;
        macro_rules! add { ($e:expr) => { total += $e }; }
        macro_rules! so_far { () => { total }; }
        let (total, step) = (1000, 10);
        add!(total);
        add!(offset!(step));
        log.see([so_far!(), total]);
    }

    fn a_macro_s_label_hides_nothing(n, log) {
        'again: for i in 0..3 {
            twice!({
                log.see(i);
                if i == n % 4 { break 'again; }
            });
        }
    }
}

#[kernels]
mod reporting {
    macro_rules! below {
        ($e:expr, $what:literal) => {
            let x = 10;
            assert!($e < x, "{} is not below {x}: {}", $what, $e);
        };
    }

    #[kernel]
    pub fn check(x: u32) {
        below!(x, "it");
    }

    macro_rules! positive {
        ($name:ident, $code:literal) => {
            assert!($name > 0, concat!(stringify!($name), " is {}, code ", $code), $name)
        };
    }

    #[kernel]
    pub fn check_sign(count: i32) {
        positive!(count, -0x10);
    }

    pub fn for_the_host(x: u32) -> String {
        macro_rules! first {
            () => {
                x
            };
        }
        let x = first!() + 1;
        format!("{x} {:?}", vec![first!(), x])
    }
}

#[test]
fn a_format_string_sees_its_own_macro_s_variables() {
    let gpu = Gpu::auto().unwrap();
    let error = reporting::check(gpu.grid(1, 1), 12).and_then(|()| gpu.sync()).unwrap_err();
    assert!(error.to_string().contains("it is not below 10: 12"), "{error}");
    assert_eq!(reporting::for_the_host(1), "2 [1, 2]");
}

#[test]
fn a_macro_can_make_its_message() {
    let gpu = Gpu::auto().unwrap();
    let error = reporting::check_sign(gpu.grid(1, 1), -2).and_then(|()| gpu.sync()).unwrap_err();
    assert!(error.to_string().contains("count is -2, code -16"), "{error}");
}
