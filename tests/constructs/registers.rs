//! None of these constructs needs memory, or leaves anything behind.

use cudarun::prelude::*;

#[kernels]
mod spellings {
    struct Guard<'a>(&'a mut u32, u32);

    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            *self.0 = self.1;
        }
    }

    impl core::ops::Deref for Guard<'_> {
        type Target = u32;

        fn deref(&self) -> &u32 {
            &self.1
        }
    }

    #[kernel]
    pub fn plain(x: u32, y: &mut [u32]) {
        let place = &mut y[thread::index()];
        *place = x.count_ones() + 3;
    }

    #[kernel]
    pub fn wrapped(x: u32, y: &mut [u32]) {
        let mut guard = Some(Guard(&mut y[thread::index()], x)).expect("it is there");
        let count: fn(u32) -> u32 = u32::count_ones;
        guard.1 = count(*guard) + "abc".len() as u32;
    }

    #[kernel]
    pub fn undecided(x: u32, y: &mut [u32]) {
        let [a, b, ..] = y else { return };
        let pair = (Guard(a, 1), Guard(b, [|x: u32| x + 1, u32::reverse_bits][x as usize % 2](x)));
        if x > 9 {
            core::mem::forget(pair.0);
        }
    }
}

fn ptx(name: &str) -> &'static str {
    cudarun::__private::compiled_ptx(cudarun::Kernel::named(&format!("spellings::{name}")).unwrap())
}

#[test]
fn what_is_known_costs_nothing() {
    let instructions = |name| ptx(name).lines().filter(|line| line.ends_with(';')).count();
    assert_eq!(instructions("wrapped"), instructions("plain"), "{}", ptx("wrapped"));
}

#[test]
fn flags_and_pointers_stay_in_registers() {
    assert!(!ptx("undecided").contains(".local"), "{}", ptx("undecided"));
}
