//! The order of drops.

#![allow(unused, path_statements, dropping_copy_types, irrefutable_let_patterns)]

cases! {
    order {
        use core::cell::Cell;
        use core::mem::{self, ManuallyDrop};

        /// A hash of all the events so far, and their number.
        pub struct Trace(Cell<u64>);

        impl Trace {
            fn new() -> Self { Self(Cell::new(0)) }
            fn note(&self, event: u32) {
                let old = self.0.get();
                self.0.set(((old >> 8) * 1_000_003 + event as u64) << 8 | (old + 1) & 0xff);
            }
            fn d(&self, id: u32) -> D<'_> { self.note(id + 1000); D(self, id) }
            fn some(&self, id: u32, is_some: bool) -> Option<D<'_>> { is_some.then(|| self.d(id)) }
            fn array<const N: usize>(&self) -> [D<'_>; N] { core::array::from_fn(|at| self.d(at as u32 * 7 % 5)) }
            fn end(&self, log: &mut Log<'_>) { log.word(self.0.replace(0)) }
        }

        pub struct D<'a>(&'a Trace, u32);

        impl Drop for D<'_> {
            fn drop(&mut self) { self.0.note(self.1) }
        }

        impl Clone for D<'_> {
            fn clone(&self) -> Self { self.0.d(self.1 + 50) }
        }

        impl D<'_> {
            fn id(&self) -> u32 { self.0.note(self.1 + 2000); self.1 }
            fn is(&self, n: u32) -> bool { (self.id() ^ n) & 1 == 0 }
            fn get(&self, n: u32) -> Option<u32> { self.is(n).then_some(n) }
            fn eat(self) -> u32 { self.id() }
        }

        impl<'a> core::ops::Add for D<'a> {
            type Output = D<'a>;
            fn add(self, other: Self) -> Self { self.0.d(self.1 + other.1) }
        }

        impl PartialEq for D<'_> {
            fn eq(&self, other: &Self) -> bool { self.1 == other.1 }
        }

        #[derive(Clone)]
        pub struct Pair<'a> { first: D<'a>, count: u32, second: D<'a> }

        pub struct Outer<'a, T> { trace: &'a Trace, inner: T, count: u32 }

        impl<T> Drop for Outer<'_, T> {
            fn drop(&mut self) { self.trace.note(900 + self.count) }
        }

        pub enum Choice<'a> { Empty, One(D<'a>), Two { left: D<'a>, right: D<'a> } }

        fn choice(t: &Trace, n: u32) -> Choice<'_> {
            match n % 3 { 0 => Choice::Empty, 1 => Choice::One(t.d(1)), _ => Choice::Two { right: t.d(2), left: t.d(3) } }
        }

        fn pair(t: &Trace, base: u32) -> Pair<'_> { Pair { second: t.d(base), count: 0, first: t.d(base + 1) } }
        fn params(_: D<'_>, (a, _): (D<'_>, D<'_>), _b: D<'_>, (_, _): (D<'_>, D<'_>)) -> u32 { let _c = a.0.d(9); a.0.d(10).id() }
        fn both<A, B>(_a: A, b: B) -> B { b }
        fn call(f: impl FnOnce() -> u32, is_called: bool) -> u32 { if is_called { f() } else { 0 } }

        fn early(t: &Trace, n: u32) -> Result<D<'_>, D<'_>> {
            let _a = t.d(1);
            let b = both(t.d(2), (t.d(3).id(), t.d(4), t.some(5, n & 1 == 0).ok_or(t.d(6))?));
            if n & 2 == 0 {
                let _c = t.d(7);
                return Ok(b.1 + if n & 4 == 0 { return Err(t.d(8)) } else { t.d(9) });
            }
            let mut slots = [t.d(10)];
            slots[t.some(11, n & 4 == 0).ok_or_else(|| t.d(12))?.id() as usize - 11] = t.d(13);
            Ok(b.2)
        }

        pub struct Bomb;

        impl Drop for Bomb {
            fn drop(&mut self) { panic!("it is never dropped") }
        }

        static BOMB: (Bomb, u32) = (Bomb, 4);
        const KEPT: &(Bomb, u32) = &(Bomb, 5);
        const NOTHING: Option<D<'static>> = None;
    }

    fn variables_and_parameters(n, log) {
        let t = &Trace::new();
        { let _a = t.d(1); let (_b, _, _c) = (t.d(2), t.d(3), t.d(4)); let _ = t.d(5); t.d(6); let _a = t.d(7); }
        t.end(log);
        { let a; let b = t.d(1); a = t.d(2); let _ = b; let never: D<'_>; let c = t.d(3); c; t.note(4); }
        t.end(log);
        params(t.d(1), (t.d(2), t.d(3)), t.d(4), (t.d(5), t.d(6)));
        t.end(log);
        { let _a = Outer { trace: t, inner: (pair(t, 1), [t.d(5), t.d(6)]), count: 1 }; let _b = choice(t, n); let _c = t.array::<40>(); }
        t.end(log);
        { let a = pair(t, 1); let _b = a.clone(); let Pair { second: _c, first: _d, .. } = a; }
        t.end(log);
        { let _a = ManuallyDrop::new(t.d(1)); mem::forget(t.d(2)); drop(t.d(3)); let _b = [NOTHING; 3]; }
        t.end(log);
        log.see([mem::needs_drop::<Choice<'_>>(), mem::needs_drop::<&D<'_>>(), mem::needs_drop::<[D<'_>; 0]>(), mem::needs_drop::<[Bomb]>()]);
        let bomb = &BOMB.0;
        log.see(BOMB.1 + KEPT.1);
    }

    fn temporaries(n, log) {
        let t = &Trace::new();
        t.note(t.d(1).id() + t.d(2).id() + { let _a = t.d(3); t.d(4).id() } + (&t.d(5) as &D<'_>).1);
        t.end(log);
        if t.d(1).is(n) && t.d(2).is(n / 2) || t.d(3) == t.d(n % 4) { t.note(4) } else { t.note(5) }
        t.end(log);
        if let Some(_) = t.d(1).get(n) && t.d(2).is(n / 2) && let Some(_a) = t.some(3, n & 4 == 0) { t.note(4) } else { t.note(5) }
        t.end(log);
        (match t.d(1).get(n) { Some(_) if t.d(2).is(n / 2) => t.d(3).id(), _ => t.d(4).id() }, t.note(5));
        t.end(log);
        let mut left = n % 3;
        while let Some(1..) = t.d(0).get(left * 2) { left -= 1; t.note(1) }
        for _ in 0..t.d(2).id() { t.d(3).id(); }
        assert_eq!(t.d(4).id(), t.d(5).id() - 1);
        t.note(pair(t, 6).first.eat());
        t.end(log);
        {
            let _a = &t.d(1);
            let _b = (&pair(t, 2).first, t.d(4).id(), [&t.d(5)], { let _c = t.d(6); &t.d(7) });
            let _d = if n & 1 == 0 { &t.d(8) } else { &mut t.d(9) };
            let (ref _e, _f) = (t.d(10), t.d(11));
            let _g: &[D<'_>] = &[t.d(12)];
            let _h = &Outer { trace: t, inner: &t.d(13), count: t.d(14).1 };
            both(&t.d(15), 0);
            t.note(16);
        }
        t.end(log);
        'done: { let _a = t.d(1); let (Some(_b), _, 0) = (t.some(2, n & 1 == 0), &t.d(3), t.d(n & 2).id()) else { t.note(4); break 'done }; t.note(5) }
        t.end(log);
    }

    fn moves_and_assignments(n, log) {
        let t = &Trace::new();
        { let (a, b); a = t.d(1); if n & 1 == 0 { b = t.d(2) } if n & 2 == 0 { drop(a) } t.note(3) }
        t.end(log);
        { let mut a = t.d(1); for round in 0..n % 4 { if round != 1 { a.eat(); } a = t.d(round + 2); } t.note(9) }
        t.end(log);
        { let mut a = pair(t, 1); if n & 1 == 0 { a.first.eat(); } if n & 2 == 0 { a.first = t.d(3) } if n & 4 == 0 { a = pair(t, 4) } t.note(6) }
        t.end(log);
        { let a = pair(t, 1); let _b = Pair { first: t.d(3), ..a }; let _c = Pair { second: t.d(4), ..pair(t, 5) }; }
        t.end(log);
        { let (mut a, mut b) = (t.d(1), t.array::<3>()); *&mut a = t.d(2); b[n as usize % 3] = t.d(3); (a, _, b[0]) = (t.d(4), t.d(5), t.d(6)); }
        t.end(log);
        { let (mut a, mut b) = (t.d(9), t.array::<4>()); mem::swap(&mut a, &mut b[1]); mem::replace(&mut a, t.d(8)); b.swap(0, n as usize % 4); b.reverse(); }
        t.end(log);
        { let [_a, b, _c] = t.array::<3>(); if n & 1 == 0 { b.eat(); } (|[_d, _e]: [D<'_>; 2]| t.note(8))(t.array()); t.note(9) }
        t.end(log);
        { let a = choice(t, n); match a { Choice::One(b) if b.is(n) => t.note(5), Choice::Two { right: b, .. } => t.note(b.1), _ => {} } t.note(6) }
        t.end(log);
        { let a = choice(t, n); if let Choice::One(b) | Choice::Two { left: b, .. } = a { b.id(); } t.note(6) }
        t.end(log);
        match (t.d(1), t.d(2)) { (a, _) | (_, a) if a.is(n) => t.note(3), _ => t.note(4) };
        t.end(log);
    }

    fn ways_out(n, log) {
        let t = &Trace::new();
        let _ = early(t, n);
        t.end(log);
        'outer: for i in 0..3 {
            let _a = t.d(i);
            let b = loop {
                let c = t.d(10);
                match (n >> 2 * i) % 4 { 0 => continue 'outer, 1 => break 'outer, 2 => break c, _ => break t.d(11) }
            };
            b.id();
        }
        t.end(log);
        for item in t.array::<4>() { if item.1 == n % 5 { break } else if item.is(n) { continue } item.eat(); }
        for _ in t.array::<2>() { t.note(9) }
        for i in (0..2).chain(5..7) { let _a = t.d(i); if i == n % 8 { break } }
        t.end(log);
    }

    fn closures(n, log) {
        let t = &Trace::new();
        { let (a, b, c) = (t.d(1), t.d(2), t.d(3)); let f = move || b.id() + a.id(); let _d = t.d(4); f(); let _g = || c.id(); }
        t.end(log);
        { let (a, b) = (t.d(1), t.d(2)); call(move || { let _c = t.d(3); if n & 1 == 0 { a.eat() } else { b.id() } }, n & 2 == 0); t.note(4) }
        t.end(log);
        { let a = pair(t, 1); let f = || a.second.eat(); if n & 1 == 0 { f(); } t.note(3) }
        t.end(log);
        { let a = Outer { trace: t, inner: t.d(1), count: 2 }; call(move || a.count, true); t.note(3); call(move || a.inner.id(), true); t.note(4) }
        t.end(log);
        { let mut a = t.d(1); let mut f = move |b| { a = b; a.id() }; f(t.d(2)); let _g = f.clone(); (|_, _c: D<'_>| t.note(5))(t.d(3), t.d(4)); }
        t.end(log);
        { let a = (t.d(1), t.d(2)); call(|| { let (_, b) = a; call(move || b.id(), n & 1 == 0) }, n & 2 == 0); t.note(3) }
        t.end(log);
        { let f: fn(D<'_>) -> u32 = if n & 1 == 0 { |a| a.eat() } else { |_| 0 }; f(t.d(1)); t.note(2) }
        t.end(log);
    }

    fn options_and_results(n, log) {
        let t = &Trace::new();
        let (a, b) = (|| t.some(1, n & 1 == 0), || t.some(2, n & 2 == 0));
        let (ok, other) = (|| a().ok_or(t.d(3)), || b().ok_or_else(|| t.d(4)));
        let eater = || { let own = t.d(5); move |it: D<'_>| own.id() + it.id() };
        (a().and(b()), a().or(b()), a().xor(b()), a().zip(b()), a().or_else(b), t.note(9));
        t.end(log);
        (a().unwrap_or(t.d(6)), a().filter(|it| it.is(n / 4)), a().map(eater()), a().map_or(t.d(7), |_| t.d(8)), a().is_some_and(|it| it.is(0)));
        t.end(log);
        { let mut c = a(); c.get_or_insert(t.d(6)); c.insert(t.d(7)); c.replace(t.d(8)); c.take_if(|it| it.is(n)); c.get_or_insert_with(|| t.d(9)); c.take(); }
        t.end(log);
        (ok().and(other()), ok().or(other()), ok().ok(), ok().err(), ok().unwrap_or(t.d(6)), ok().map(eater()), ok().map_err(eater()));
        t.end(log);
        (ok().map_or(t.d(7), |_| t.d(8)), ok().is_ok_and(|it| it.is(0)), ok().map(|_| 1).unwrap_or_default(), (n & 4 == 0).then_some(t.d(9)));
        t.end(log);
        { let c = Cell::new(a()); c.set(b()); c.take(); c.replace(a()); }
        t.end(log);
    }

    fn iterators_of_arrays(n, log) {
        let t = &Trace::new();
        let (items, at) = (|| t.array::<5>().into_iter(), n as usize % 7);
        { let mut a = items(); a.next(); a.nth(at / 2); a.nth_back(at % 3); t.note(9); }
        (t.array::<3>().map(D::eat), t.array::<2>().clone());
        t.end(log);
        (items().count(), items().last(), items().rev().count(), items().rev().last(), items().rev().nth(at));
        t.end(log);
        (items().map(D::eat).sum::<u32>(), items().any(|it| it.1 == n), items().find(|it| it.is(n)), items().position(|it| it.1 == n));
        t.end(log);
        (items().max_by(|a, b| a.1.cmp(&b.1)), items().min_by(|a, b| a.1.cmp(&b.1)), items().reduce(|a, b| a + b));
        t.end(log);
        items().enumerate().filter(|it| it.1.is(n)).for_each(|it| t.note(it.0 as u32));
        for _ in items().skip(at).take(2) { t.note(9) }
        t.end(log);
    }

    fn by_hand(n, log) {
        let t = &Trace::new();
        let (mut a, mut b, mut c) = (ManuallyDrop::new(pair(t, 1)), mem::MaybeUninit::new(t.d(3)), ManuallyDrop::new(t.array::<4>()));
        a.first = t.d(4);
        // SAFETY: each value is dropped at most once, and is not read after that.
        unsafe {
            ManuallyDrop::drop(&mut a);
            b.assume_init_drop();
            core::ptr::drop_in_place(&mut c[n as usize % 4..]);
            b.as_mut_ptr().write(t.d(5));
            *b.as_mut_ptr() = t.d(6);
            b.as_mut_ptr().drop_in_place();
        }
        t.end(log);
    }

    fn iterators_that_skip(n, log) {
        let t = &Trace::new();
        let (items, at) = (|| t.array::<5>().into_iter(), n as usize % 7);
        (items().skip(at).count(), items().skip(at).last(), items().skip(at).nth(1), items().skip(at).next_back());
        t.end(log);
        (items().take(at).count(), items().take(at).last(), items().take(at).nth(1), items().take(at).next_back());
        t.end(log);
        (items().enumerate().count(), items().enumerate().nth(at), items().enumerate().last(), items().enumerate().rev().nth(at));
        t.end(log);
        (items().filter(|it| it.is(n)).count(), items().filter(|it| it.is(n)).last(), items().filter(|it| it.is(n)).next_back());
        t.end(log);
        (items().filter_map(|it| it.get(n)).nth(1), items().inspect(|it| t.note(it.1 + 20)).nth(at), items().map(|it| it).nth(at));
        t.end(log);
        let made = || (0..5).map(|id| t.d(id));
        (made().nth(at), made().skip(at).last(), made().take(at).fold(0, |sum, it| sum + it.id()), made().rev().skip(at).count());
        t.end(log);
        (t.array::<3>().iter().cloned().nth(at), items().try_for_each(|it| it.get(n).map(drop)));
        t.end(log);
    }
}
