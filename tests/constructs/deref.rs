//! `Deref` and `DerefMut`, written out and unasked.

cases! {
    chains {
        use core::ops::{Deref, DerefMut, Index};

        /// `deref` and `deref_mut` lead to different places, which shows the one that was called.
        pub struct Two<T> { shared: T, unique: T }

        impl<T> Deref for Two<T> {
            type Target = T;
            fn deref(&self) -> &T { &self.shared }
        }

        impl<T> DerefMut for Two<T> {
            fn deref_mut(&mut self) -> &mut T { &mut self.unique }
        }

        pub struct Stack<const N: usize> { items: [u32; N], len: usize }

        impl<const N: usize> Stack<N> {
            fn push(&mut self, item: u32) {
                self.items[self.len] = item;
                self.len += 1;
            }

            fn first(&self) -> u32 { 77 }
        }

        impl<const N: usize> Deref for Stack<N> {
            type Target = [u32];
            fn deref(&self) -> &Self::Target { &self.items[..self.len] }
        }

        impl<const N: usize> DerefMut for Stack<N> {
            fn deref_mut(&mut self) -> &mut [u32] { &mut self.items[..self.len] }
        }

        #[derive(Clone, Copy)]
        pub struct Point { x: u32, y: u32 }

        impl Point {
            fn sum(self) -> u32 { self.x + self.y }
            fn shift(&mut self) { self.x += 100 }
        }

        mod private {
            pub struct Tagged { x: u32, pub point: super::Point }

            impl Tagged {
                pub fn new(x: u32) -> Self { Self { x, point: super::Point { x: x + 1, y: 2 } } }
                pub fn own(&self) -> u32 { self.x }
            }

            impl core::ops::Deref for Tagged {
                type Target = super::Point;
                fn deref(&self) -> &super::Point { &self.point }
            }
        }

        pub enum Either { Left { x: u32 }, Right(Point) }

        impl Deref for Either {
            type Target = Point;
            fn deref(&self) -> &Point {
                match self {
                    Self::Left { x } if *x > 9 => &Point { x: 8, y: 0 },
                    Self::Left { .. } => &Point { x: 9, y: 0 },
                    Self::Right(point) => point,
                }
            }
        }

        pub struct Backwards([u32; 3]);

        impl Deref for Backwards {
            type Target = [u32; 3];
            fn deref(&self) -> &[u32; 3] { &self.0 }
        }

        impl Index<usize> for Backwards {
            type Output = u32;
            fn index(&self, at: usize) -> &u32 { &self.0[2 - at] }
        }

        fn total(items: &[u32]) -> u32 { items.iter().sum() }
        fn bump(value: &mut u32) { *value += 5 }
        fn middle<D: Deref<Target = [u32]>>(items: D) -> u32 { items[items.len() / 2] }
        fn clear(mut items: impl DerefMut<Target = [u32]>) { items.fill(3); items[0] = 4 }
        fn copy<D: Deref>(it: &D) -> D::Target where D::Target: Copy { **it }
    }

    fn the_use_of_a_place_chooses_the_trait(n, log) {
        let mut two = Two { shared: n, unique: 1000 };
        *two += *two;
        bump(&mut two);
        log.see((*two, two.unique));
        match *two { ref mut it => *it ^= 1 }
        log.see((two.pow(2), two.unique));
        log.see((*two.deref(), *two.deref_mut()));
        let point = Point { x: n, y: 1 };
        let mut deep = Two { shared: Two { shared: point, unique: point }, unique: Two { shared: point, unique: point } };
        deep.y = 7;
        deep.shift();
        log.see((deep.sum(), deep.unique.unique.sum()));
        let inner: &mut Point = &mut deep;
        log.see(inner.x);
        let inner: &Point = &mut deep;
        log.see((inner.x, copy(&two)));
    }

    fn a_stack_is_a_slice(n, log) {
        let mut stack = Stack { items: [0; 8], len: 0 };
        for step in 0..n % 7 + 1 { stack.push(noise(n, step.into()) as u8 as u32) }
        stack.sort();
        stack[0] += 1;
        stack[1..].reverse();
        for item in stack.iter_mut() { *item *= 2 }
        log.all(stack.iter());
        log.see((total(&stack), total(&&stack)));
        log.see((stack.first(), (*stack).first()));
        log.see(if let [only] = *stack { only } else { middle(&*stack) });
        clear(&mut stack[..]);
        log.see(middle(stack));
    }

    fn the_nearest_field_and_index_win(n, log) {
        let tagged = private::Tagged::new(n);
        log.see((tagged.x, tagged.own()));
        log.see(if n % 2 == 0 { Either::Left { x: n } } else { Either::Right(*tagged) }.x);
        let backwards = Backwards([n, 1, 2]);
        log.see((backwards[0], (*backwards)[0]));
        log.see(backwards.map(|it| it + 1));
        log.see(Two { shared: &backwards, unique: &backwards }[n as usize % 3]);
    }

    fn closures_borrow_the_whole(n, log) {
        let mut two = Two { shared: (n, 1u32), unique: (2, 3) };
        let mut add = |more| two.0 += more + two.1;
        add(4);
        add(n);
        let read = move || (two.0, two.unique.0);
        log.see(read());
        let scale = |x: u32| x * n;
        log.see(Two { shared: scale, unique: scale }(3));
    }
}
