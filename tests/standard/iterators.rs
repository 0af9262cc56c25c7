//! Iterators. The tests of `cudarun-device` chain the adapters at random.

tables! {
    mod adapters for "iter::Iterator" {}
    |n| (all, len, k) = (digits(n, 0), n as usize % 7, n as usize / 7 % 4), state ();
    {
        BothEnds: all[..len].iter() => enumerate peekable fuse rev copied cloned by_ref, ();
        BothEnds: all[..len].iter() => step_by skip take, (k + 1);
        BothEnds: all[..len].iter() => chain zip, (&all[k..]);
        BothEnds: all[..len].iter() => map filter, (|x| x.is_power_of_two());
        BothEnds: all[..len].iter() => filter_map flat_map, (|x| x.checked_sub(3));
        BothEnds: all[..len].chunks(2) => flatten, ();
        Forwards: all[..len].iter() => skip_while take_while, (|x| **x < 5);
        Forwards: all[..len].iter() => map_while, (|x| x.checked_sub(2));
        Forwards: all[..len].iter() => scan, (0, |sum, x| { *sum += x; (*sum < 20).then_some(*sum) });
    }
    {
        cycle: (Forwards(all[..len].iter().cycle().take(9)), all[..len].iter().cycle().nth(n as usize));
        inspect: { let mut sum = 0; (all[..len].iter().inspect(|x| sum += **x).nth(k), sum) };
    }

    mod consumers for "iter::Iterator" "iter::DoubleEndedIterator" "iter::ExactSizeIterator" {
        use core::ops::ControlFlow;

        /// A collection with no heap.
        #[derive(Default)]
        pub struct Digest(u64);

        impl Extend<u8> for Digest {
            fn extend<I: IntoIterator<Item = u8>>(&mut self, items: I) {
                self.0 = items.into_iter().fold(self.0, |all, x| all * 10 + x as u64 + 1);
            }
        }

        impl FromIterator<u8> for Digest {
            fn from_iter<I: IntoIterator<Item = u8>>(items: I) -> Self {
                let mut digest = Self::default();
                digest.extend(items);
                digest
            }
        }

        impl Seen for Digest {
            fn show(self, log: &mut Log<'_>) {
                log.word(self.0);
            }
        }

        fn some(n: u32, salt: u64) -> core::iter::Take<core::array::IntoIter<u8, 6>> {
            digits(n, salt).into_iter().take((n as usize + salt as usize) % 7)
        }
    }
    |n| k = n as usize / 7 % 4, state ();
    {
        Is: some(n, 0) => next next_back size_hint len count last min max is_sorted, ();
        Is: some(n, 0) => nth nth_back, (k);
        Is: some(n, 0) => all any position rposition is_sorted_by_key, (|x| x > 2);
        Is: some(n, 0) => find rfind min_by_key max_by_key, (|x| x % 3 == 1);
        Is: some(n, 0) => find_map, (|x| x.checked_sub(5));
        Is: some(n, 0) => fold rfold, (1u32, |all, x| all * 8 + x as u32);
        Is: some(n, 0) => try_fold try_rfold, (20u8, |all, x| all.checked_sub(x));
        Is: some(n, 0) => try_for_each, (|x| if x == 4 { Err(n) } else { Ok(()) });
        Is: some(n, 0) => reduce, (|a, b| a * 3 + b);
        Is: some(n, 0) => min_by max_by, (|a, b| (a / 2).cmp(&(b / 2)));
        Is: some(n, 0) => is_sorted_by, (|a, b| a != b);
        Is: some(n, 0) => cmp partial_cmp eq ne lt le gt ge, (some(n, 0).take(k).chain(some(n, 1).take(n as usize % 2)));
    }
    {
        for_each: { let mut all = 0u32; some(n, 0).for_each(|x| all = all * 8 + x as u32); all };
        sum product: (some(n, 0).sum::<u8>(), some(n, 0).map(f32::from).product::<f32>());
        sum product: (some(n, 0).map(|x| x.checked_sub(1)).sum::<Option<u8>>(), some(n, 0).map(|x| x.checked_sub(1).ok_or(n)).product::<Result<u8, _>>());
        collect: (some(n, 0).collect::<Digest>(), some(n, 0).map(|x| x.checked_sub(1)).collect::<Option<Digest>>());
        partition: some(n, 0).partition::<Digest, _>(|x| x % 2 == 0);
        unzip: some(n, 0).zip(some(n, 1)).unzip::<_, _, Digest, Digest>();
        try_fold: some(n, 0).try_fold(0, |sum, x| if x == 7 { ControlFlow::Break(sum) } else { ControlFlow::Continue(sum + x) }).break_value();
    }

    mod sources for "iter" "iter::Peekable" {
        use core::iter;
    }
    |n| (k, mut left) = (n as usize % 4, n % 5), state left;
    {
        Is: (0..left).peekable() => peek peek_mut, ();
        Is: (left..3).peekable() => next_if, (|x| *x > 0);
        Is: (left..3).peekable() => next_if_eq, (&1);
        Is: (left..3).peekable() => next_if_map_mut, (|x| x.checked_sub(1));
    }
    {
        next_if_map: { let mut items = (left..3).peekable(); (items.next_if_map(|x| x.checked_sub(1).ok_or(9)), items.next()) };
        empty once once_with: (BothEnds(iter::empty::<u8>()), BothEnds(iter::once(n)), BothEnds(iter::once_with(|| n + 1)));
        repeat repeat_n: (Forwards(iter::repeat(n).take(k)), BothEnds(iter::repeat_n(n, k)));
        repeat_with: Forwards(iter::repeat_with(|| { left += 2; left }).take(k));
        from_fn: Forwards(iter::from_fn(|| { left = left.checked_sub(1)?; Some(left) }));
        successors: Forwards(iter::successors(Some(n), |x| x.checked_sub(20)));
        zip chain: (BothEnds(iter::zip(0..k, [n, 2])), BothEnds(iter::chain(0..left, [n])));
    }
}
