//! Arrays, tuples, structs, enums, references, slices and constants.

cases! {
    data {
        use core::cmp::Ordering;
        use cudarun::prelude::*;
        use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

        #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
        struct Point { x: f32, y: f32 }

        impl Point {
            const UP: Self = Self { x: 0.0, y: 1.0 };
            const fn new(x: f32, y: f32) -> Self { Point { x, y } }
            fn dot(self, other: Self) -> f32 { self.x * other.x + self.y * other.y }
            fn grow(&mut self, by: f32) -> &mut Self { self.x += by; self }
        }

        impl Seen for Point { fn show(self, log: &mut Log<'_>) { log.see((self.x, self.y)) } }
        impl Add for Point { type Output = Self; fn add(self, it: Self) -> Self::Output { Self::new(self.x + it.x, self.y + it.y) } }
        impl AddAssign for Point { fn add_assign(&mut self, it: Self) { *self = *self + it } }
        impl Mul<f32> for Point { type Output = Self; fn mul(self, by: f32) -> Self { Self::new(self.x * by, self.y * by) } }
        impl Mul<Point> for f32 { type Output = Point; fn mul(self, point: Point) -> Point { point * (self + 1.0) } }
        impl Neg for &Point { type Output = Point; fn neg(self) -> Point { *self * -1.0 } }
        impl From<u32> for Point { fn from(n: u32) -> Self { Self { x: n as f32, ..Self::UP } } }

        struct Grid([u32; 12]);
        impl Index<(usize, usize)> for Grid { type Output = u32; fn index(&self, (row, column): (usize, usize)) -> &u32 { &self.0[row * 4 + column] } }
        impl IndexMut<(usize, usize)> for Grid { fn index_mut(&mut self, at: (usize, usize)) -> &mut u32 { &mut self.0[at.0 * 4 + at.1] } }

        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(i8)]
        enum Level { Low = -3, #[default] Middle, High = 1 << 4 }

        #[derive(Clone, Copy, PartialEq, PartialOrd)]
        enum Shape { Dot, Circle(f32), Box { corner: Point, sides: [u8; 2] } }

        #[derive(Clone, Copy)]
        struct Big { id: u8, cells: [[i16; 10]; 10], last: Option<u64> }

        fn turned(mut big: Big, n: u32) -> Big {
            big.cells[n as usize % 10].reverse();
            if n % 2 == 0 { big } else { Big { id: 9, ..big } }
        }

        const fn crc_table() -> [u32; 256] {
            let (mut table, mut index) = ([0; 256], 0);
            while index < 256 {
                let (mut crc, mut bit) = (index as u32, 0);
                while bit < 8 {
                    crc = if crc & 1 == 1 { crc >> 1 ^ 0xedb8_8320 } else { crc >> 1 };
                    bit += 1;
                }
                table[index] = crc;
                index += 1;
            }
            table
        }

        const CRC: [u32; 256] = crc_table();
        const SIDE: usize = 3;
        const CORNERS: [Point; SIDE - 1] = [Point::new(1.0, 2.0), Point::UP];
        const ROWS: &[&[i8]] = &[&[-1, 2], &[], &[3]];
        static FLAGS: [(bool, Level); 2] = [(true, Level::High), (false, Level::Low)];
        type Row<T = u8> = [T; SIDE * 2];
    }

    fn structs(n, log) {
        let (mut a, b): (Point, _) = (n.into(), Point::new(0.5, -2.0));
        a += 2.0 * b + b * 3.0;
        a.grow(1.0).grow(2.0).y -= 1.0;
        log.see([a, -&a, Point::default(), a.clone()]);
        log.see((a.dot(b), [a == b, a != b, a < b, a >= b]));
        let Point { x, y: ref mut height } = a;
        *height += x;
        let mut grid = Grid([n; 12]);
        grid[(1, n as usize % 4)] += 5;
        log.see((a, (grid[(1, 2)], grid.0)));
        let v = -F32x4::new(1.0, a.x, 3.0, 4.0) * 2.0 - F32x4::splat(n as f32) / F32x4::from_array([1.0, 2.0, 4.0, 8.0]);
        let mut w = U32x2 { x: n, y: 7 };
        w *= w; w += U32x2::default(); w /= 2;
        log.see((v.to_array(), (w.to_array(), w == U32x2::new(0, 24))));
        log.see([size_of::<F32x4>(), core::mem::align_of::<[U8x4; 3]>()]);
    }

    fn enums(n, log) {
        let level = [Level::Low, Level::default(), Level::High][n as usize % 3];
        log.see(((level as i32, level as u8), (level.cmp(&Level::Middle), level.max(Level::Middle) as i64)));
        let mut shape = match n % 3 {
            0 => Shape::Dot,
            1 => Some(n as f32).map(Shape::Circle).unwrap(),
            _ => Shape::Box { corner: n.into(), sides: [1, n as u8] },
        };
        if let Shape::Circle(radius) | Shape::Box { corner: Point { x: radius, .. }, .. } = &mut shape {
            *radius *= 0.5;
        }
        log.see((shape == Shape::Circle(2.0), shape.partial_cmp(&Shape::Circle(9.0))));
        log.see(match shape { Shape::Dot => 0.0, Shape::Circle(r) => r, Shape::Box { corner, sides: [_, last] } => corner.x + last as f32 });
        log.see(n.cmp(&7).then(Ordering::Less).reverse().then_with(|| Ordering::Equal));
    }

    fn options(n, log) {
        fn halved(n: u32) -> Option<u32> { Some(n.checked_sub(5)? / 2) }
        let (mut a, b) = (halved(n), (n % 2 == 0).then(|| n * 3));
        log.see([a.and(b), a.or(b), a.xor(b), a.filter(|&it| it > 9), a.and_then(halved), a.or_else(|| Some(1)), Some(b).flatten(), a.as_ref().copied(), a.max(b)]);
        log.see([a.unwrap_or(7), a.unwrap_or_else(|| n), a.unwrap_or_default(), a.map_or(1, |it| it + 1), b.map_or_else(|| 2, |it| it), Some(n).expect("there")]);
        log.see([a.is_none(), a.is_some_and(|it| it > 3), a.is_none_or(|it| it > 3), a == b, a < b, a == None, b != Some(6)]);
        if let Some(it) = a.as_mut() { *it += 1; }
        log.see(a.zip(b));
        log.see([a.replace(4), a.take(), a]);
    }

    fn tuples_and_arrays(n, log) {
        let (mut a, mut b, mut row): (_, _, Row) = (n, 7, [n as u8; 6]);
        (a, b) = (b, a + b);
        [row[0], _, .., row[1]] = [1, 2, 3, 4];
        let (first, .., last) = (a, 1.5, true, b);
        log.see(((first, last), row));
        log.see([(a, b) == (7, 9), (b, a) < (20, 8), (a, b, 1) >= (7, 30, 2), row == [1, 4, 5, 5, 5, 5], row[2..] == [6; 4]]);
        let mut copy = row;
        copy[n as usize % 6] = 99;
        log.see((copy, row.map(|it| it as f32 / 2.0)));
        log.see(core::array::from_fn::<_, 4, _>(|index| index * index + n as usize));
        core::mem::swap(&mut a, &mut b);
        log.see([core::mem::replace(&mut a, 1), core::mem::take(&mut b), a, b]);
        log.see((<(u8, [f32; 2])>::default(), (n, row).clone()));
        let later;
        if n > 9 { later = 1; } else { later = 2u8; }
        log.see(later);
    }

    fn large_values(n, log) {
        let mut big = Big { id: 1, cells: [core::array::from_fn(|it| it as i16 - 3); 10], last: n.checked_sub(9).map(u64::from) };
        let before = big;
        for round in 0..3 {
            big = turned(big, n + round);
            big.cells[round as usize][0] += 100;
        }
        let chosen = if n > 30 { Some(big) } else { None };
        log.see((big.id, big.last));
        log.see([big.cells[n as usize % 10], before.cells[1], chosen.unwrap_or(before).cells[2]]);
    }

    fn constants(n, log) {
        const LOCAL: usize = SIDE + 1;
        let at = n as usize;
        log.see([CRC[at * 4], CRC[255], CRC.len() as u32, [0u32; LOCAL].len() as u32]);
        let mut own = CRC;
        own[at] = 0;
        log.see((own[at] + own[3], CRC[at]));
        log.see((CORNERS[at % 2], ROWS[at % 3]));
        log.see((FLAGS[at % 2].0, FLAGS[at % 2].1 as i8));
        log.see((const { SIDE * 7 }, match at { SIDE => 1, LOCAL..=9 => 2, _ => 3 }));
    }

    fn slices(n, log) {
        let (mut data, at) = ([1, 2, 3, 5, 8, 13, 21, 34u32], n as usize % 8);
        log.see([&data[at..], &data[..at], &data[at / 2..at], &data[..=at], &data[at..=7][..1], &data[..]]);
        log.see([data.get(at + 2), data[at..].first(), data[..at].last()]);
        log.see([data.get(at..5), data.get(..=at + 1)]);
        log.see((data[..at].split_first(), data[..at].split_last()));
        log.see((data.contains(&n), (data[..at].is_empty(), data.partition_point(|&it| it < n))));
        let (low, high) = data.split_at_mut(4);
        let chosen = if n % 2 == 0 { &mut *low } else { &mut *high };
        chosen.swap(0, at / 2);
        *chosen.last_mut().unwrap() += n;
        low[1..3].copy_from_slice(&high[2..]);
        high[..at / 2].fill(7);
        match &mut data[..at] {
            [] => {}
            [only] => *only = 0,
            [first, middle @ .., last] => (*first, *last) = (middle.len() as u32, *first),
        }
        let [head, tail @ ..] = data;
        log.see((head, tail));
        // SAFETY: `at` is below 8.
        log.see(unsafe { [*data.get_unchecked(at), *data.as_ptr().add(at), data.as_mut_ptr().offset(1).read()] });
    }

    fn references(n, log) {
        fn larger<'a>(a: &'a mut u32, b: &'a mut u32) -> &'a mut u32 { if *a > *b { a } else { b } }
        let (mut a, mut b) = (n, 20);
        *larger(&mut a, &mut b) += 100;
        let mut cursor = &mut a;
        for _ in 0..n % 3 {
            *cursor += 1;
            cursor = &mut b;
        }
        let nested = &&(a, [b]);
        let &&(copy, _) = nested;
        log.see([nested.0, nested.1[0], copy, *(&a).max(&b)]);
        // The right side is evaluated first, and a left operand before the right.
        let (mut order, mut at) = ([0; 3], 0);
        order[{ at += 1; at }] += { at += 1; at * 10 };
        log.see((order, at + { at = 7; at }));
    }
}
