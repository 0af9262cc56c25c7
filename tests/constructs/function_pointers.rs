//! Pointers to functions and to closures, chosen at run time.

cases! {
    pointers {
        type Unary = fn(u32) -> u32;

        fn double(x: u32) -> u32 { x * 2 }
        fn square(x: u32) -> u32 { x * x }
        fn add<const N: u32>(x: u32) -> u32 { x + N }
        fn apply(f: Unary, x: u32) -> u32 { f(x) }
        fn generic(f: impl Fn(u32) -> u32) -> u32 { f(f(3)) }

        fn choose(n: u32) -> Unary {
            if n == 0 {
                return u32::count_ones;
            }
            match n % 3 { 0 => double, 1 => |x| x ^ 5, _ => add::<7> }
        }

        const TABLE: [Unary; 4] = [double, square, add::<1>, |x| !x];
        static FLOATS: &[(u8, fn(f32) -> f32)] = &[(1, f32::abs), (2, f32::sqrt), (3, |x| -x)];

        #[derive(Clone, Copy)]
        pub struct Stage { weight: u32, run: fn(&mut [u32; 2], u32), after: Option<Unary> }

        impl Stage {
            fn first(x: u32) -> u32 { x + 1 }
            fn second(x: u32) -> u32 { x + 2 }
        }

        fn swap(pair: &mut [u32; 2], _: u32) { pair.swap(0, 1) }

        const STAGES: [Stage; 2] = [
            Stage { weight: 3, run: swap, after: None },
            Stage { weight: 4, run: |pair, by| pair[0] += by, after: Some(square) },
        ];

        pub struct State(fn(u32) -> Option<State>, u32);

        fn start(n: u32) -> Option<State> { Some(State(if n % 2 == 0 { middle } else { end }, n)) }
        fn middle(n: u32) -> Option<State> { Some(State(end, n + 1)) }
        fn end(n: u32) -> Option<State> { (n % 5 == 0).then_some(State(start, n + 1)) }

        pub trait Shape {
            const AREA: fn(u32) -> u32;
            fn sides() -> u32 { 4 }
        }

        impl Shape for u8 {
            const AREA: fn(u32) -> u32 = square;
        }

        fn rising(n: u32) -> [u32; 80] { core::array::from_fn(|at| at as u32 + n) }
    }

    fn branches_meet_in_a_pointer(n, log) {
        let f = if n % 2 == 0 { double } else { square };
        let g = match n % 3 { 0 => add::<1>, 1 => add::<2>, _ => f };
        let h = [|x: u32| x + 1, |x: u32| x / 2, double][n as usize % 3];
        log.see([f(n), g(n), h(n), choose(n)(9), apply(square, n), generic(g), (&f)(1)]);
        log.all((0..3).map(h.clone()));
        log.see([u32::count_ones, u32::reverse_bits, Stage::first, Stage::second][n as usize % 4](n));
        log.see((if n < 9 { f32::floor } else { f32::ceil })(n as f32 / 3.0));
        log.see((square as Unary)(n) + ((|x| x + 1) as Unary)(n));
        let wrap: fn(u32) -> Option<u32> = if n > 9 { Some } else { |_| None };
        log.see(wrap(n));
        let sides: fn() -> u32 = <u8 as Shape>::sides;
        log.see((sides(), <u8>::AREA(n)));
        let large: fn(u32) -> [u32; 80] = if n > 3 { rising } else { |n| [n; 80] };
        log.see(large(n)[n as usize]);
    }

    fn tables_hold_them(n, log) {
        log.see(TABLE[n as usize % 4](n));
        log.see(TABLE.iter().fold(n, |x, f| f(x)));
        for &(name, f) in FLOATS {
            log.see((name, f(n as f32 - 9.0)));
        }
        let mut pair = [n, 1];
        for step in 0..n % 5 {
            let stage = STAGES[step as usize % 2];
            (stage.run)(&mut pair, stage.weight);
            log.see((pair, stage.after.map(|f| f(pair[0]))));
        }
    }

    fn a_loop_brings_later_ones_back(n, log) {
        let mut f: fn(u64) -> u64 = |x| x + 1;
        for round in 0..n % 4 + 1 {
            log.see(f(round.into()));
            f = if round == 1 { |x| x + 20 } else { |x| x + 300 };
        }
        log.see(f({ f = |_| 0; 1 }) + f(1));
        let mut state = Some(State(start, n));
        while let Some(State(step, value)) = state {
            log.see(value);
            state = step(value);
        }
    }
}
