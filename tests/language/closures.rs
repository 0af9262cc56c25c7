//! What a closure captures, and when.

cases! {
    captures {
        struct Row([u32; 2]);

        fn total(row: Row) -> u32 { row.0[0] + row.0[1] }

        struct State<'a> {
            count: u32,
            view: &'a [u32],
            sum: &'a mut u32,
            spare: Option<u32>,
        }

        enum Only { Pair(u32, u32) }

        struct Owner { row: Row, bonus: u32 }

        fn twice<F: FnOnce() -> u32 + Copy>(f: F) -> [u32; 2] { [f(), f()] }
        fn pass(value: &mut u32) { *value += 1 }
    }

    fn a_slice_is_kept_when_its_field_is_set_anew(n, log) {
        let data = [n, 1, 2, n + 3];
        let mut view = (&data[..2], [1, 2]);
        let head = || view.0[0];
        view.0 = &data[3..];
        log.see([head(), view.0[0], view.1[1]]);
    }

    fn so_is_one_behind_a_reference(n, log) {
        let (data, mut sum) = ([n, 1, 2], 0);
        let state = &mut State { count: 0, view: &data, sum: &mut sum, spare: None };
        let head = || state.view[0];
        state.view = &data[2..];
        log.see([head(), state.view[0]]);
    }

    fn what_is_consumed_is_taken_at_once(n, log) {
        let mut row = Row([n, 1]);
        let first = || total(row);
        row = Row([2, 3]);
        log.see([first(), total(row)]);

        let mut owner = Owner { row: Row([n, 5]), bonus: 1 };
        let spend = || { owner.bonus += 1; total(owner.row) };
        owner.row = Row([0, 0]);
        log.see([spend(), owner.bonus, total(owner.row)]);
    }

    fn a_pattern_captures_only_what_it_names(n, log) {
        let (data, mut sum, mut only) = ([n], 1, Only::Pair(4, 5));
        let mut state = State { count: n, view: &data, sum: &mut sum, spare: Some(3) };
        let mut step = || {
            let State { count, .. } = state;
            let _ = state.view;
            *state.sum += 2;
            if let Some(spare) = &mut state.spare { *spare += count; }
            let Only::Pair(first, _) = only;
            first
        };
        state.view = &[];
        let Only::Pair(_, ref mut second) = only;
        *second += 1;
        log.see([step(), step(), *second, state.view.len() as u32]);
        log.see((state.spare, sum));
    }

    fn a_move_copies_each_place(n, log) {
        let mut pair = (n, [1u32, 2]);
        let mut own = move || { pair.1[0] += pair.0; pair.1[0] };
        pair.0 = 100;
        log.see([own(), own(), pair.0, pair.1[0]]);
    }

    fn a_reference_to_a_capture_lasts(n, log) {
        let (fallback, data) = (n + 100, [n % 2, 0]);
        let items = data.chunks(1).flat_map(|row| row.iter().map(|v| if *v != 0 { v } else { &fallback }));
        log.see(items.last());
        let mut seen = [&0; 2];
        for (index, value) in data.iter().enumerate() {
            seen[index] = (|| &*value)();
        }
        log.see(seen);
    }

    fn a_copy_of_a_closure_has_its_own_state(n, log) {
        let mut count = n;
        let mut next = move || { count += 1; count };
        let mut copy = next;
        next();
        log.see([twice(next.clone()), [copy(), next()]]);
    }

    fn a_mutable_reference_is_borrowed_anew(n, log) {
        let (mut a, mut b) = (n, 7);
        let (current, other) = (&mut a, &mut b);
        let mut both = || { pass(current); let again: &mut u32 = other; *again += 1; };
        both();
        both();
        *current += 10;
        log.see([a, b]);
    }

    fn a_part_may_be_changed_and_then_taken(n, log) {
        let mut held = Some(Row([n, 1]));
        let take = || {
            if let Some(row) = &mut held { row.0[0] += 1; }
            match held { Some(row) => row.0[0], None => 0 }
        };
        log.see(take());
    }

    fn an_element_that_no_pattern_reads_is_still_in_reach(n, log) {
        let all = &[n, 1][..];
        log.see((|| match all[1] { _ => n })());
    }

    fn closures_nest(n, log) {
        let data = [n, 1, 2];
        let (mut state, mut last) = ((1u32, [2u32; 3]), &data[0]);
        let mut outer = |step: u32| {
            let mut inner = |at: usize| { state.1[at] += step; last = &data[at]; };
            inner(2);
            (move || state.0 + step)()
        };
        log.see([outer(3), outer(n)]);
        log.see([state.1[2], *last]);
    }
}

cases! {
    signatures {
        #[derive(Clone, Copy)]
        struct Grid([[u32; 2]; 2]);

        impl Grid {
            fn from_fn(entry: impl Fn(usize, usize) -> u32) -> Self {
                Self(core::array::from_fn(|r| core::array::from_fn(|c| entry(r, c))))
            }

            fn visit<F: FnMut(&[u32; 2])>(self, f: &mut F) { f(&self.0[0]); f(&self.0[1]) }

            fn turned(self) -> Self { Self::from_fn(|r, c| self.0[c][r]) }
        }
    }

    fn a_function_of_a_type_tells_a_closure_its_parameters(n, log) {
        let grid = Grid::from_fn(|r, c| [[n, 1], [2, 3]][r][c]).turned();
        let twice = <Grid>::from_fn({ let by = 2; move |r, c| Grid::from_fn(|i, j| grid.0[i][j].wrapping_mul(by)).0[r][c] });
        Grid::visit(twice, &mut |row| log.see([row[0], row.len() as u32]));
        log.see([Option::map(Some(grid), |it| it.0[0][1]).unwrap_or(0)]);
    }
}
