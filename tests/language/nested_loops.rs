//! Loops that the compiler gives another shape.

cases! {
    parts {
        const DATA: [u32; 9] = [5, 3, 8, 3, 9, 1, 9, 4, 7];

        fn total_until(limit: u32, items: impl IntoIterator<Item = u32>) -> Option<u32> {
            let mut total = 0u32;
            for item in items {
                total += limit.checked_sub(item)?;
                if total > 40 {
                    return Some(item);
                }
            }
            Some(total + 100)
        }

        /// It gives items again after `None`, and its `fold` is wrong.
        struct Odd(u32);

        impl Iterator for Odd {
            type Item = u32;

            fn next(&mut self) -> Option<u32> {
                self.0 += 1;
                (self.0 % 4 != 0).then_some(self.0)
            }

            fn fold<B, F: FnMut(B, u32) -> B>(self, first: B, _: F) -> B {
                first
            }
        }
    }

    fn ways_out(n, log) {
        'outer: for round in (0..2).chain(n % 3..3) {
            for (k, v) in (0..n % 5).flat_map(|a| a..4).enumerate() {
                match (v + round + n) % 11 {
                    0 => continue,
                    1 => break,
                    2 => continue 'outer,
                    3 if k > 2 => break 'outer,
                    _ => log.see(v + 10 * k as u32),
                }
            }
            log.see(round);
        }
        log.see(total_until(n % 12, DATA.into_iter().chain(0..n % 7)));
        log.see(total_until(n, (0..n % 6).flat_map(|a| [a, a * 5])));
        let found = 'search: {
            for &v in DATA.chunks(n as usize % 4 + 1).rev().flatten() {
                if v == n % 10 {
                    break 'search v;
                }
            }
            77
        };
        log.see(found);
    }

    fn adapters_around_parts(n, log) {
        let (data, mut calls) = (&DATA[..n as usize % 10], 0);
        log.all(data.iter().flat_map(|&v| { calls += 1; 0..v % 4 }).filter(|v| v % 2 == 0).enumerate());
        log.all(data.iter().chain(&DATA[7..]).copied().filter_map(|v| v.checked_sub(4)).rev());
        log.all(data.chunks(4).map(|row| row.chunks(3)).flatten().flatten().inspect(|_| calls += 2).rev());
        log.all(data.iter().map(|&v| (v > 3).then_some(v)).flatten().fuse().chain(Some(n)));
        log.all(Odd(n).chain(Odd(n / 4)));
        log.all(Odd(n).flat_map(Odd));
        log.see(calls);
    }

    fn parts_that_are_begun_or_borrowed(n, log) {
        let mut items = (0..n % 5).flat_map(|a| a..a + 3);
        log.see([items.next(), items.next_back()]);
        log.all(items.clone());
        log.all(items.clone().rev());
        let (mut first, mut second) = (0..n % 4, DATA.into_iter().peekable());
        for v in first.by_ref().chain(items.by_ref()).chain(second.by_ref()) {
            if v == n % 9 {
                break;
            }
        }
        log.see([first.next(), items.next(), second.next()]);
    }

    fn bodies_with_variables(n, log) {
        let mut table = [0u32; 40];
        for (mut k, out) in (0..3).chain(5..n % 9).map(|k| (k, k as usize * 4)) {
            let (late, mut copy);
            copy = table;
            k += n;
            let add = |v: u32| v + k;
            late = add(copy[out]);
            copy[out + 4] = late;
            table = copy;
        }
        let (front, back) = table.split_at_mut(n as usize % 40);
        for (k, out) in back.iter_mut().chain(front).enumerate() {
            *out += k as u32;
        }
        log.see(table);
    }
}

cases! {
    counters {
        const DATA: [u32; 9] = [5, 3, 8, 3, 9, 1, 9, 4, 7];
    }

    fn inclusive_ranges_at_their_limits(n, log) {
        let (a, b) = (n % 4, n / 4 % 4);
        log.all(u8::MAX - a as u8..=u8::MAX - b as u8);
        log.all(u16::MAX - a as u16..=u16::MAX - b as u16);
        log.all(u32::MAX - a..=u32::MAX - b);
        log.all(i32::MAX - a as i32..=i32::MAX - b as i32);
        log.all(u64::MAX - a as u64..=u64::MAX - b as u64);
        log.all(i64::MAX - a as i64..=i64::MAX - b as i64);
        log.all(u32::MAX - a..=u32::MAX);
        log.all((a as u8..=b as u8).rev());
        log.all((a..=b).rev());
        log.all((0..=b as usize).rev());
        log.all((i32::MIN + a as i32..=i32::MIN + b as i32).rev());
        log.all((i8::MIN + a as i8..=i8::MIN + b as i8).rev());
        log.see((a as u8..=u8::MAX - b as u8).fold(0u32, |all, k| all * 3 + k as u32));
    }

    fn inclusive_ranges_of_any_length(n, log) {
        let (a, b) = (noise(n, 1), noise(n, 2));
        for (k, v) in (a as u32..=b as u32).enumerate() { log.see(v); if k == 3 { break; } }
        for (k, v) in (a as i32..=b as i32).enumerate() { log.see(v); if k == 3 { break; } }
        for (k, v) in (0..=b as i32).enumerate() { log.see(v); if k == 3 { break; } }
        for (k, v) in (0..=b as u32).rev().enumerate() { log.see(v); if k == 3 { break; } }
        for (k, v) in (0..=b).enumerate() { log.see(v); if k == 3 { break; } }
        for (k, v) in (a as i64..=b as i64).rev().enumerate() { log.see(v); if k == 3 { break; } }
        let mut rest = 250 + n as u8 % 6..=255;
        log.all(&mut rest);
        log.see(rest.next());
    }

    fn tests_at_the_end(n, log) {
        let (mut k, end) = (n % 8, n / 8);
        loop { log.see(k); k += 2; if k >= end { break; } }
        log.see(k);
        let (mut k, mut total) = (n as i32 % 8, 0);
        loop { total += k; k += 1; if k > end as i32 - 3 { break; } }
        log.see([k, total]);
        let mut k = u32::MAX - n % 3;
        loop { log.see(k); k = k.wrapping_add(2); if k >= end { break; } }
    }

    fn indices_that_meet(n, log) {
        let (mut low, mut high) = (n as usize % 8, n as usize / 8);
        while low < high { log.see(DATA[low] + 10 * DATA[high]); low += 1; high -= 1; }
        log.see([low, high]);
        let (mut low, mut high) = (n as i32 % 8 - 5, n as i32 / 8 - 3);
        while low < high { log.see(low * high); low += 1; high -= 1; }
        log.see([low, high]);
    }

    fn counters_in_step(n, log) {
        let (mut rest, mut place, mut total) = (&DATA[n as usize % 9..], n as usize, 0);
        while let [first, others @ ..] = rest {
            (rest, place, total) = (others, place.wrapping_sub(7), total * 3 + first);
            if total % 16 == n / 4 { break; }
        }
        log.see((rest, (place, total)));
        let (data, count) = (&DATA[..n as usize % 10], n as usize / 10);
        log.all(data.iter().step_by(2).take(count));
        log.all(data.iter().step_by(3).zip(DATA[count..].iter().step_by(2)));
        log.all((u64::MAX - n as u64..u64::MAX).step_by(16).zip(&DATA[count..]));
        log.all((u32::MAX - n..u32::MAX).step_by(16).zip((count as u32..9).step_by(2)));
        log.see((1..n).step_by(5).take(count).sum::<u32>());
        let mut back = (3..n as i32).rev().step_by(count + 1);
        log.see([back.next_back(), back.nth(1), back.nth_back(1), back.clone().rev().next()]);
        log.all(back);
    }

    fn whole_rows(n, log) {
        let (rows, width) = (n as usize % 4, n as usize / 4 % 3 + 1);
        log.all(DATA[..rows * width].chunks(width));
        log.see([DATA[..width * 2].chunks_exact(width).len(), rows * width % width]);
        let (a, b) = (noise(n, 1), noise(n, 2) | 1);
        log.see([a.wrapping_mul(b) / b, a.wrapping_mul(b) % b, (b << 3) / b]);
    }

    fn a_state_machine(n, log) {
        let (mut state, mut count) = (n % 3, 0);
        for &v in &DATA[..n as usize % 9 + 1] {
            state = match (state, v > n % 8) {
                (0, true) => { count += 1; 1 }
                (1, true) => 2,
                (2, false) => { count += 16; 1 }
                _ => 0,
            };
            log.see([state, count]);
        }
    }

    fn orders_of_floats(n, log) {
        let some = [f32::NAN, -0.0, 0.0, 1.0, -1.0, f32::INFINITY, -f32::NAN, 1.0];
        let (a, b) = (some[n as usize % 8], some[n as usize / 8]);
        let order = a.partial_cmp(&b);
        log.see([order.is_some_and(|it| it.is_gt()), order.is_none_or(|it| it.is_le()), order.is_none_or(|it| it.is_ne())]);
        log.see([(a < b) | (a == b), (a <= b) & (b <= a), !(a < b) & !(b < a), !(a < b) | (a <= b), (a < b) & (b < a), !(a <= b) | (b == a)]);
        log.see(a.total_cmp(&b));
    }
}

#[cudarun::kernels]
mod together {
    use cudarun::prelude::*;

    /// The threads go from one part to the other in different rounds.
    #[kernel(block = 32)]
    pub fn rotated_sums(y: &mut [u32], n: u32) {
        let (t, mut hash) = (thread::idx().x, 0);
        for k in (t % n..n).chain(0..t % n) {
            hash = hash * 3 + block::sum(k);
        }
        y[t as usize] = hash;
    }
}

#[test]
fn threads_that_meet_in_a_chain_stay_in_one_loop() -> cudarun::Result<()> {
    let gpu = cudarun::Gpu::auto()?;
    let mut y = gpu.zeros::<u32>(32)?;
    together::rotated_sums(gpu.over(32), &mut y, 5)?;
    let sums = (0..5).map(|round| (0..32).map(|t| (t + round) % 5).sum::<u32>());
    assert_eq!(y.to_vec()?, [sums.fold(0, |hash, sum| hash * 3 + sum); 32]);
    Ok(())
}
