//! Loops that update one element of a buffer in every round, which the compiler keeps in registers meanwhile.

use cudarun::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
    #[repr(C, align(16))]
    pub struct Spring {
        pub place: i32,
        pub speed: i32,
        pub bounces: i32,
        pub pull: i32,
    }

    impl Spring {
        pub fn step(&mut self) {
            let pull = if self.place > 0 {
                -self.pull
            } else {
                self.pull / 7 + self.place / 3 + self.speed / 5
            };
            self.speed += pull;
            self.place += self.speed;
            self.bounces += i32::from(self.speed == 0);
            self.pull ^= 1;
        }
    }

    #[kernel]
    pub fn swing(steps: u32, springs: &mut [Spring]) {
        let Some(spring) = springs.get_mut(thread::index()) else { return };
        for _ in 0..steps {
            spring.step();
        }
    }

    /// It reads the sum by another index, leaves early, and has rounds that write a neighbour.
    pub fn tangle(sums: &mut [u32], at: usize, other: usize, x: &[u32]) {
        for &value in x {
            sums[at] += value;
            sums[at + 1] += sums[other];
        }
        for &value in x {
            sums[at] ^= value;
            if value > 6 {
                break;
            }
        }
        for &value in x {
            sums[at] += 1;
            if value % 2 == 0 {
                sums[other] += 100;
            }
        }
    }

    #[kernel]
    pub fn tangled(sums: &mut [u32], at: usize, other: usize, x: &[u32]) {
        tangle(sums, at, other, x);
    }

    /// Only the first thread has any rounds, so the others must not write.
    #[kernel]
    pub fn lone(x: &[u32], total: &mut [u32]) {
        let (total, own) = (&mut total[0], if thread::index() == 0 { x } else { &x[..0] });
        for value in own {
            *total += value;
        }
    }
}

#[test]
fn a_struct_that_a_loop_updates_moves_once_each_way() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    for steps in [0, 1, 9] {
        let spring = |n| device::Spring { place: n - 3, speed: 1, bounces: n, pull: 2 + n };
        let mut expected = Vec::from_iter((0..7).map(spring));
        let mut springs = gpu.upload(&expected)?;
        device::swing(gpu.over(7), steps, &mut springs)?;
        expected.iter_mut().for_each(|it| (0..steps).for_each(|_| it.step()));
        assert_eq!(springs.to_vec()?, expected);
    }
    let ptx = cudarun::__private::compiled_ptx(cudarun::Kernel::named("device::swing")?);
    let usual = ptx.split("$panic").take_while(|it| !it.starts_with(':')).collect::<String>();
    assert_eq!(usual.matches("st.global").count(), 1, "{ptx}");
    Ok(())
}

#[test]
fn a_sum_is_stored_before_anything_can_read_it() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    for (at, other, len) in [(1, 1, 9), (1, 2, 9), (0, 3, 5), (2, 2, 0)] {
        let (x, mut expected) = (Vec::from_iter(1..=len), vec![10, 20, 30, 40]);
        let mut sums = gpu.upload(&expected)?;
        device::tangled(gpu.grid(1, 1), &mut sums, at, other, &gpu.upload(&x)?)?;
        device::tangle(&mut expected, at, other, &x);
        assert_eq!(sums.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn a_loop_with_no_rounds_stores_nothing() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut total = gpu.upload(&[5])?;
    device::lone(gpu.grid(2, 64), &gpu.upload(&[1, 2, 3])?, &mut total)?;
    assert_eq!(total.to_vec()?, [11]);
    Ok(())
}
