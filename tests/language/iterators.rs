//! Ranges, slices' iterators and the adapters.

cases! {
    walks {
        const DATA: [u32; 9] = [5, 3, 8, 3, 9, 1, 9, 4, 7];
    }

    fn ranges(n, log) {
        let (end, step) = (n % 9, n as usize % 4 + 1);
        log.all(2..end);
        log.all((2..=end).rev());
        log.all((1..end).step_by(step));
        log.all((1..end).step_by(step).rev());
        log.all((0..=end).step_by(step));
        log.all((0..=end as u8).step_by(step).rev());
        log.all((0..end).rev().step_by(step));
        log.all((n..).skip(step).take(3));
        log.see([(2..end).len(), (1..end).step_by(step).len(), (1..=end).count(), (0..end).rev().step_by(step).len()]);
        log.see([(2..end).contains(&4), (2..=end).is_empty(), (..end).contains(&4), (0.5..).contains(&(n as f32))]);
    }

    fn ranges_at_the_ends_of_types(n, log) {
        let step = [1, 100, 200, 300, usize::MAX][n as usize % 5];
        log.all(253..=u8::MAX);
        log.all((i8::MIN..=-126).rev());
        log.all((n as u8..u8::MAX).step_by(step).take(4));
        log.all((i8::MIN..n as i8 * 2).step_by(step).take(4));
        log.all((i8::MIN..=i8::MAX).step_by(step).rev().take(4));
        log.all((u32::MAX - 250..u32::MAX).step_by(step).take(4));
        log.all((u64::MAX - 250..=u64::MAX).step_by(step).take(4));
        log.all((i64::MIN..i64::MAX).step_by(step).take(4));
    }

    fn adapters(n, log) {
        let (data, step) = (&DATA[..n as usize % 10], n as usize % 3 + 1);
        log.all(data.iter().enumerate().rev().step_by(step));
        log.all(data.iter().rev().enumerate().skip(step));
        log.all(data.iter().zip(&DATA[4..]).rev());
        log.all((0u8..).zip(data).take(3));
        log.all(data.iter().copied().filter(|it| it % 2 == 1).chain(0..2).rev());
        log.all(data.iter().cloned().map(|it| it as f32 / 2.0).take(5).rev());
        log.all(data.iter().skip(step).step_by(2).rev());
        log.all(data.iter().copied().zip(3u8..).enumerate().skip(step).take(6).step_by(2));
        log.see(data.iter().zip(1..5).skip(1).nth(step));
        let (mut items, mut calls) = (DATA.into_iter(), 0);
        log.all(items.by_ref().zip(0..step));
        log.see([items.next(), items.next_back(), items.nth(step), items.clone().last()]);
        log.all(data.iter().map(|it| { calls += 1; it + calls }).step_by(step));
        log.see(calls);
    }

    fn consumers(n, log) {
        let data = &DATA[..n as usize % 10];
        log.see([data.iter().sum::<u32>(), data.iter().map(|it| it % 4 + 1).product(), data.iter().fold(n, |all, it| all * 3 + it)]);
        log.see(data.iter().map(|&it| it as f32 * 0.1).sum::<f32>());
        log.see([data.iter().min(), data.iter().max(), data.iter().find(|&&it| it > 7)]);
        log.see([data.iter().enumerate().max_by(|a, b| a.1.cmp(b.1)), data.iter().enumerate().min_by(|a, b| a.1.cmp(b.1))]);
        log.see((data.iter().position(|&it| it == 9), data.iter().copied().reduce(|a, b| a ^ b)));
        log.see([data.iter().any(|&it| it == 1), data.iter().all(|&it| it > 2)]);
        data.iter().for_each(|it| log.see(it));
    }

    fn pieces(n, log) {
        let (mut data, size) = (DATA, n as usize % 4 + 1);
        log.all(data[n as usize % 9..].chunks(size));
        log.all(data.chunks_exact(size).rev().take(3));
        log.all(data[..n as usize % 6].windows(size));
        log.see(data.chunks_exact(size).remainder());
        for (index, it) in data.iter_mut().enumerate().step_by(size) { *it += index as u32; }
        for it in &mut data[2..] { *it *= 2; }
        for chunk in data.chunks_mut(size) { chunk.reverse(); }
        for (chunk, &by) in data.chunks_exact_mut(2).zip(DATA.iter()) { chunk[1] += by; }
        log.see(data);
    }
}

cases! {
    stateful {
        const DATA: [u32; 9] = [5, 3, 8, 3, 9, 1, 9, 4, 7];

        /// The places of a word's ones.
        #[derive(Clone)]
        struct Ones(u32);

        impl Iterator for Ones {
            type Item = u32;

            fn next(&mut self) -> Option<u32> {
                let place = (self.0 != 0).then(|| self.0.trailing_zeros())?;
                self.0 &= self.0 - 1;
                Some(place)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.0.count_ones() as usize, Some(self.0.count_ones() as usize))
            }
        }

        impl ExactSizeIterator for Ones {}

        /// It goes on after a `None`.
        enum Stutter { At(u32) }

        impl Iterator for Stutter {
            type Item = u32;

            fn next(&mut self) -> Option<u32> {
                let Self::At(count) = self;
                *count += 1;
                (*count % 3 != 0).then_some(*count)
            }
        }

        /// Its items are too large for registers.
        struct Rows<I>(I);

        impl<T: Copy, I: Iterator<Item = T>> Iterator for Rows<I> {
            type Item = [T; 70];
            fn next(&mut self) -> Option<[T; 70]> { Some([self.0.next()?; 70]) }
        }

        struct Stack<'a>(&'a [u32]);

        impl<'a> IntoIterator for &Stack<'a> {
            type Item = &'a u32;
            type IntoIter = core::slice::Iter<'a, u32>;
            fn into_iter(self) -> Self::IntoIter { self.0.iter() }
        }

        struct Sevens;

        impl Iterator for Sevens {
            type Item = u8;
            fn next(&mut self) -> Option<u8> { Some(7) }
        }

        fn all_of<I: IntoIterator>(rows: impl Iterator<Item = I>) -> impl Iterator<Item = I::Item> {
            rows.flatten()
        }
    }

    fn of_our_own(n, log) {
        log.all(Ones(n));
        log.all(Ones(n).zip(Ones(n * 5)));
        log.all(Ones(n).chain(Ones(n + 1)).enumerate().skip(1).step_by(2));
        log.all(Ones(n * 9).filter(|it| it % 2 == 0).map(|it| it * 3).take(2));
        log.see((Ones(n).sum::<u32>(), (Ones(n).max(), Ones(n).nth(2))));
        let mut ones = Ones(n * 77);
        for place in &mut ones {
            if place > 2 { break }
        }
        log.all(ones.clone());
        log.see(ones.next());
        log.all(Rows(Ones(n)).zip(Rows(0u8..)).map(|(a, b)| (a[69], b[n as usize])));
        log.all(&Stack(&DATA[n as usize % 9..]));
        log.all(Sevens.take(n as usize % 3));
    }

    fn that_go_on(n, log) {
        let mut items = Stutter::At(n);
        log.all(&mut items);
        log.all(items.by_ref().chain(Stutter::At(n + 1)));
        log.all(items.by_ref().take(1));
        log.all((0..1).zip(&mut items));
        log.see(items.next());
    }

    fn adapters_that_search(n, log) {
        let data = || DATA[n as usize % 10..].iter().copied();
        log.all(data().filter_map(|it| it.checked_sub(5)));
        log.all(data().map_while(|it| it.checked_sub(3)));
        log.all(data().skip_while(|&it| it < 8).take_while(|&it| it > 1));
        log.all(data().scan(n, |total, it| { *total += it; (*total < 70).then_some(*total) }));
        log.all(data().take(4).flat_map(|it| 3..it).zip(0u8..9));
        log.all(data().flat_map(|it| (it > 4).then_some(it)).step_by(2));
        log.all(all_of([[1, n], [3, 4]].iter()));
        let mut items = data().peekable();
        while let Some(item) = items.next() {
            log.see((items.next_if(|&next| next > item), items.peek().copied()));
        }
        let mut rest = data();
        log.see((rest.by_ref().take_while(|&it| it != 9).count(), rest.next()));
    }

    fn sources_and_consumers(n, log) {
        use core::iter;
        let (data, mut count) = (&DATA[..n as usize % 10], n);
        log.all(iter::once(n).chain(iter::repeat(2)).take(3));
        log.all(iter::once(n).chain(Some(4)).rev());
        log.all(iter::successors(Some(n), |it| (*it > 1).then(|| it / 2)));
        log.all(iter::from_fn(|| { count += 1; (count % 4 != 0).then_some(count) }));
        log.all(iter::zip(data, 7u8..));
        log.see([data.iter().enumerate().max_by_key(|it| it.1), data.iter().enumerate().min_by_key(|it| core::cmp::Reverse(it.1 % 3))]);
        log.see((data.iter().find_map(|it| it.checked_sub(8)), data.iter().rposition(|&it| it == 3)));
    }
}
