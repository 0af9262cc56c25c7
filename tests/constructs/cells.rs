//! The cells that keep a state beside their value.

cases! {
    borrows {
        // This module has no `Drop` of its own, so only a borrow's has to run.
        use core::cell::{LazyCell, OnceCell, Ref, RefCell, RefMut};

        /// 0 for no borrow, 1 for readers and 2 for a writer.
        fn state<T>(cell: &RefCell<T>) -> u32 {
            cell.try_borrow().is_err() as u32 + cell.try_borrow_mut().is_err() as u32
        }
    }

    fn a_borrow_ends_with_its_guard(n, log) {
        let counts = RefCell::new([0u32; 4]);
        (0..n as usize % 7).for_each(|at| counts.borrow_mut()[at % 4] += n);
        log.see(state(&counts));
        let reader = counts.borrow();
        let second = (n % 2 == 0).then(|| Ref::clone(&reader));
        log.see(reader.iter().sum::<u32>());
        drop(reader);
        log.see(state(&counts));
        drop(second);
        if let Ok(mut writer) = counts.try_borrow_mut() {
            writer.reverse();
            log.see(state(&counts));
            if n % 3 == 0 { core::mem::forget(writer) }
        }
        log.see(state(&counts));
        log.all(counts.into_inner());
    }

    fn parts_of_a_borrow(n, log) {
        let cell = RefCell::new((n, [1u32, 2, 3]));
        let (mut first, rest) = RefMut::map_split(cell.borrow_mut(), |it| (&mut it.0, &mut it.1[1..]));
        *first += rest[0];
        drop(first);
        log.see(state(&cell));
        match RefMut::filter_map(rest, |it| it.get_mut(n as usize % 3)) {
            Ok(mut found) => *found += 10,
            Err(mut rest) => rest.fill(7),
        }
        log.see(state(&cell));
        let all = Ref::map(cell.borrow(), |it| &it.1[..]);
        log.all(all.iter().copied());
        log.see(state(&cell));
    }

    fn whole_values(n, log) {
        let (a, b) = (RefCell::new(n), RefCell::from(20));
        log.see(a.replace_with(|it| *it ^ 3));
        a.swap(&b);
        log.all([a == b, a < b, a.cmp(&b).is_ge()]);
        log.all([a.clone().take(), b.replace(1), a.take(), *a.borrow(), state(&a), state(&b)]);
    }

    fn filled_once(n, log) {
        let (mut once, calls) = (OnceCell::new(), RefCell::new(0u32));
        let make = || { *calls.borrow_mut() += 1; n * 3 };
        if n % 2 == 0 { log.see(once.set(5).is_ok()) }
        log.all([*once.get_or_init(make), *once.get_or_init(make), once.set(9).unwrap_err()]);
        log.all([once.clone() == once, once.take().is_some(), once.get().is_some()]);
        let lazy = LazyCell::new(make);
        for _ in 0..n % 3 { log.see(*lazy + lazy.count_ones()) }
        log.see(calls.take());
    }
}

#[cudarun::kernel]
fn borrow_twice(x: &mut [u32]) {
    let cell = core::cell::RefCell::new(x[0]);
    let reader = (x[0] == 1).then(|| cell.borrow());
    *cell.borrow_mut() += 1;
    drop(reader);
    x[0] = cell.take();
}

#[test]
fn a_clash_of_borrows_panics() {
    let gpu = cudarun::Gpu::auto().unwrap();
    let run = |start| {
        let mut x = gpu.upload(&[start])?;
        borrow_twice(gpu.grid(1, 1), &mut x)?;
        x.to_vec()
    };
    assert_eq!(run(4).unwrap(), [5]);
    assert!(run(1).unwrap_err().to_string().contains("already borrowed"));
}
