//! These types as programs use them: with literals that lean on inference, in constants and under bounds.

use cudarun::prelude::*;

tables! {
    mod inferred for {
        use core::cell::Cell;
        use core::num::{NonZeroU32, NonZeroUsize, Saturating, TryFromIntError, Wrapping as W};
        use core::ops::{Add, Mul};

        const SEVEN: NonZeroU32 = NonZeroU32::new(7).unwrap();
        const KEYS: [W<u32>; 2] = [W(0x85eb_ca6b), W(0xc2b2_ae35)];

        struct Twice(u32);

        impl Add<Twice> for W<u32> {
            type Output = u32;

            fn add(self, other: Twice) -> u32 {
                self.0 + 2 * other.0
            }
        }

        fn square<T: Copy>(x: T) -> W<T> where W<T>: Mul<Output = W<T>> {
            W(x) * W(x)
        }

        fn narrow(x: u64) -> Result<u8, TryFromIntError> {
            let same: u64 = x.try_into()?;
            same.try_into()
        }

        fn sum<T: AsRef<[u8]>>(parts: &[T]) -> u32 {
            parts.iter().flat_map(|part| part.as_ref()).map(|&byte| u32::from(byte)).sum()
        }

        struct Node<'a> { visits: Cell<u32>, next: Option<&'a Node<'a>> }
    }
    |n| (all, k) = (digits(n, 0), n as usize % 4), state ();
    {}
    {
        : { let mut hash = W(0); for byte in all { hash += W(byte as u64); hash = hash * W(31) + W(1); hash ^= hash >> 7; } hash.0 };
        : { let mut hash = W(n); for key in &KEYS { hash *= key; hash += 1; } let W(value) = hash << k; value };
        : ([W(n) + Twice(3), (W(n) + W(3)).0], square(n as i8), (W(200) + W(n as u8)).0.pow(2));
        : match W(n) % W(3) { W(0) => 1, W(rest) => rest + 5 };
        : all.iter().fold(Saturating(0), |sum, &x| sum + Saturating(x * 20)).0;
        : ([n / SEVEN, n % SEVEN, SEVEN.get()], NonZeroUsize::new(k).map_or(0, usize::from));
        : (narrow(n as u64 * 9).ok(), sum(&[all, all]), sum(&[&all[..k], &[1]]));
        : { let bytes: &[u8] = all.as_ref(); u32::from_ne_bytes(bytes[k / 2..][..4].try_into().unwrap()).to_be() };
        : (all.iter().eq(all.iter().rev()), all.iter().copied().lt([3, 4]), (0..k).cmp(&mut (0..2)));
        : all.iter().try_fold(0u8, |sum, x| { let next = sum.checked_add(*x)?; (next < 20).then_some(next) });
        : all.iter().try_for_each(|&x| narrow(x as u64 * 40).map(drop)).is_ok();
        : b"key".iter().cycle().zip(all).fold(0u64, |all, (key, x)| all << 8 | (key ^ x) as u64);
        : {
            let last = Node { visits: Cell::new(n), next: None };
            let nodes = [Node { visits: 0.into(), next: Some(&last) }, Node { visits: Cell::default(), next: None }];
            core::iter::successors(Some(&nodes[k % 2]), |node| node.next).for_each(|node| node.visits.update(|it| it + 1));
            (last.visits.get(), nodes[0].visits.get())
        };
    }
}

#[kernels]
mod wrapped {
    use core::cell::Cell;
    use core::hash::{Hash, Hasher};
    use core::num::{NonZeroU64, Wrapping};

    struct Fnv(Cell<Wrapping<u64>>);

    impl Hasher for Fnv {
        fn finish(&self) -> u64 {
            self.0.get().0
        }

        fn write(&mut self, bytes: &[u8]) {
            for &byte in bytes {
                self.0.update(|it| (it ^ Wrapping(byte.into())) * Wrapping(0x100_0000_01b3));
            }
        }
    }

    #[derive(Hash)]
    struct Key(Option<u16>, [u32; 2]);

    #[kernel]
    pub fn buckets(keys: &[u32], count: u64, out: &mut [u64]) {
        let Some(count) = NonZeroU64::new(count) else { return };
        for (i, out) in grid::each(out) {
            let mut state = Fnv(Cell::new(Wrapping(0xcbf2_9ce4_8422_2325)));
            Key(keys[i].try_into().ok(), [keys[i], 1]).hash(&mut state);
            *out = state.finish() % count;
        }
    }
}

#[test]
fn wrappers_and_hashers_stay_in_registers() {
    let ptx = cudarun::__private::compiled_ptx(cudarun::Kernel::named("wrapped::buckets").unwrap());
    assert!(!ptx.contains(".local"), "{ptx}");
}
