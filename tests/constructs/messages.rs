//! A kernel shows a value as the host does.

use std::panic::catch_unwind;

use cudarun::prelude::*;

#[kernels]
#[allow(dead_code, dropping_copy_types, dropping_references)]
mod faults {
    pub const COUNT: usize = 24;

    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Point<T> {
        x: T,
        r#type: T,
    }

    #[derive(Debug, PartialEq)]
    struct Unit;

    #[derive(Debug)]
    struct Named<'a>(&'a str, &'a Point<u8>, Unit);

    #[derive(Debug, PartialEq)]
    #[repr(i8)]
    enum Sign {
        Minus = -1,
        Plus = 1,
    }

    #[derive(Debug, PartialEq)]
    enum Fault {
        Empty {},
        At(Point<f64>, Sign),
        Range { start: u64, end: i128, why: Option<char> },
        Many([Point<i16>; 2], bool),
    }

    fn fault(n: u32) -> Result<u32, Fault> {
        Err(match n % 4 {
            0 => Fault::Empty {},
            1 => Fault::At(Point { x: n as f64 / 3.0, r#type: -0.0 }, Sign::Minus),
            2 => Fault::Range {
                start: u64::MAX - n as u64,
                end: -(n as i128) << 70,
                why: Some('\n'),
            },
            _ => Fault::Many([Point { x: -(n as i16), r#type: 2 }; 2], n > 1),
        })
    }

    /// `n` is 5.
    #[rustfmt::skip]
    pub fn fail(which: usize, n: u32, data: &[u32]) {
        let (point, text) = (Point { x: n as f32 / 4.0, r#type: 2.0 }, ["", "a \"quoted\" é"][n as usize % 2]);
        match which {
            0 => panic!("{point:?} {point:7.2?}"),
            1 => panic!("{:#?}", Named(text, &Point { x: n as u8, r#type: 255 }, Unit)),
            2 => panic!("{:#06x?}", Point { x: n, r#type: !n }),
            3..7 => panic!("{:#?}", fault(which as u32)),
            7..11 => drop(fault(which as u32).unwrap()),
            11 => drop(fault(n).expect(&text[2..])),
            12 => assert_eq!([point; 4], [Point { x: 1.0, ..point }; 4]),
            13 => assert_eq!(data.first(), Some(&n)),
            14 => assert_ne!(data.get(n as usize), None),
            15 => assert_ne!(if n > 1 { Sign::Minus } else { Sign::Plus }, Sign::Minus, "{}", n),
            16 => drop(u8::try_from(n << 8).unwrap()),
            17 => drop(data.get(9).ok_or(n.cmp(&9)).unwrap()),
            18 => panic!("{0} {0:?} {1:*^5}", char::from(n as u8 + 34), text.chars().last().unwrap()),
            19 => drop(Ok::<_, Unit>((point, Unit)).unwrap_err()),
            20 => panic!("{:?}", (core::num::Wrapping(n), core::cmp::Reverse(n))),
            21 => panic!("{:#04x?} {:.1?}", (n..n + 6, 'a'..'z'), -0.25..point.x),
            22 => panic!("{:?}", (core::cell::Cell::new((n, true)), core::num::Wrapping(point))),
            _ => panic!("{:?} {}", text.split_once(' '), text.trim_start_matches('a').trim()),
        }
    }

    #[kernel]
    pub fn run(which: usize, n: u32, data: &[u32]) {
        fail(which, n, data);
    }
}

#[test]
fn derived_debug_reads_as_on_the_host() {
    let gpu = Gpu::auto().unwrap();
    for which in 0..faults::COUNT {
        let payload = catch_unwind(|| faults::fail(which, 5, &[7])).unwrap_err();
        let message = payload.downcast_ref::<String>().unwrap();
        faults::run(gpu.grid(1, 1), which, 5, &gpu.upload(&[7]).unwrap()).unwrap();
        let error = gpu.sync().unwrap_err().to_string();
        assert!(
            error.ends_with(&format!("): {message}")),
            "case {which}: {error}\non the host: {message}"
        );
    }
}
