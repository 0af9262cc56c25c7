//! Splits timestamps in microseconds into local dates and hours, by a table of the zone's changes.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Parts {
        pub year: i32,
        pub month: u8,
        pub day: u8,
        pub weekday: u8,
        pub hour: u8,
    }

    #[kernel]
    pub fn calendar_parts(changes: &[i64], offsets: &[i32], stamps: &[i64], parts: &mut [Parts]) {
        let i = thread::index();
        let Some(stamp) = stamps.get(i) else { return };
        let utc = stamp.div_euclid(1_000_000);
        let local = utc + i64::from(offsets[changes.partition_point(|&change| change <= utc)]);
        let (days, seconds) = (local.div_euclid(86_400) as i32, local.rem_euclid(86_400) as u32);
        // Years start in March here, and eras of 400 years in the year 0.
        let (era, in_era) =
            ((days + 719_468).div_euclid(146_097), (days + 719_468).rem_euclid(146_097) as u32);
        let year = (in_era - in_era / 1460 + in_era / 36_524 - in_era / 146_096) / 365;
        let in_year = in_era - (365 * year + year / 4 - year / 100);
        let month = (5 * in_year + 2) / 153;
        parts[i] = Parts {
            year: era * 400 + year as i32 + i32::from(month >= 10),
            month: (if month < 10 { month + 3 } else { month - 9 }) as u8,
            day: (in_year - (153 * month + 2) / 5 + 1) as u8,
            weekday: (days + 3).rem_euclid(7) as u8,
            hour: (seconds / 3600) as u8,
        };
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, count) = (bench.size(300usize, 1 << 24), 200usize);
    let changes = bench.table(count, |at, _| (at as i64 - 60) * 15_778_800)?;
    let offsets = bench.table(count + 1, |at, _| at as i32 % 2 * 3600 - 18_000)?;
    let stamps = bench.repeating(n, |random| random.bits() as i64 >> 12)?;
    let mut parts = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        calendar_parts(&changes, &offsets, &stamps, &mut parts),
        [count, n],
        Exact
    )
}
