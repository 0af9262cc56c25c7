//! `Result`, `?` and the conversions that can fail.

use cudarun::ErrorKind;
use cudarun::prelude::*;

cases! {
    fallible {
        use core::num::TryFromIntError;

        const DATA: [u32; 6] = [5, 3, 8, 300, 9, 1];

        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Fault { Missing(u8), TooBig }

        impl From<TryFromIntError> for Fault {
            fn from(_: TryFromIntError) -> Self { Self::TooBig }
        }

        impl Seen for Fault {
            fn show(self, log: &mut Log<'_>) { log.see(if let Self::Missing(at) = self { Some(at) } else { None }) }
        }

        impl<T: Seen, E: Seen> Seen for Result<T, E> {
            fn show(self, log: &mut Log<'_>) {
                log.see(self.is_ok());
                match self { Ok(value) => log.see(value), Err(error) => log.see(error) }
            }
        }

        struct Even(u32);

        impl TryFrom<u32> for Even {
            type Error = u32;
            fn try_from(n: u32) -> Result<Self, Self::Error> { if n % 2 == 0 { Ok(Self(n)) } else { Err(n / 2) } }
        }

        fn byte_at(at: u8) -> Result<u8, Fault> {
            Ok((*DATA.get(usize::from(at)).ok_or(Fault::Missing(at))?).try_into()?)
        }

        fn narrowed<T: Copy>(value: T, log: &mut Log<'_>)
        where
            T: TryInto<u8> + TryInto<i8> + TryInto<u32> + TryInto<i32> + TryInto<usize> + TryInto<i64>,
        {
            log.see((TryInto::<u8>::try_into(value).ok(), TryInto::<i8>::try_into(value).ok()));
            log.see((TryInto::<u32>::try_into(value).ok(), TryInto::<i32>::try_into(value).ok()));
            log.see((TryInto::<usize>::try_into(value).ok(), TryInto::<i64>::try_into(value).ok()));
        }
    }

    fn question_marks(n, log) {
        let at = n as u8 % 8;
        log.see(byte_at(at));
        let both = || -> Result<u8, Fault> { Ok(byte_at(at)? + byte_at(at + 1)?) };
        log.see(both());
        let half = || Some(Even::try_from(n).ok()?.0 / 2);
        log.see(half());
        log.see(n.try_into().map(|Even(it)| it));
    }

    fn methods(n, log) {
        let it = byte_at(n as u8 % 8);
        log.see((it.ok(), it.err()));
        log.see([it.is_err(), it.is_ok_and(|it| it > 4), it == Ok(8), it != Err(Fault::TooBig)]);
        log.see([it.unwrap_or(7), it.unwrap_or_default(), it.unwrap_or_else(|fault| u8::from(fault == Fault::TooBig))]);
        log.see((it.map(f32::from), it.map_err(|fault| fault == Fault::TooBig)));
        log.see((it.and_then(byte_at), it.or_else(|_| byte_at(n as u8 / 8))));
        log.see((it.as_ref().map_or(0, |it| it + 1), it.ok().ok_or_else(|| n + 1)));
        log.all((0..n as u8 % 8).map(byte_at).filter_map(Result::ok));
        log.see([Ok::<_, ()>(n).unwrap(), u32::try_from(n as u64).expect("it fits")]);
    }

    fn integers(n, log) {
        let bits = noise(n, 1);
        narrowed(bits, log);
        narrowed(bits as i64, log);
        narrowed(bits as u32, log);
        narrowed(bits as i32, log);
        narrowed(bits as i16, log);
        narrowed(bits as u8, log);
        narrowed(bits as i8, log);
        log.see([u8::try_from(300).is_ok(), u64::try_from(-1).is_ok()]);
    }

    fn arrays(n, log) {
        let (mut data, range) = (DATA, n as usize % 3..n as usize % 4 + 2);
        log.see(<[u32; 2]>::try_from(&data[range.clone()]).ok());
        log.see(<&[u32; 3]>::try_from(&data[range.clone()]).ok());
        if let Ok(pair) = <&mut [u32; 2]>::try_from(&mut data[range]) {
            *pair = [pair[1], n];
        }
        let last: [u32; 4] = data[2..].try_into().unwrap();
        log.see((data, last));
        log.see(u32::from_le_bytes(b"kernels"[n as usize % 4..][..4].try_into().unwrap()));
    }
}

#[kernel]
fn narrow(x: &[u32], y: &mut [u8]) {
    y[0] = x[0].try_into().unwrap();
    y[1] = u8::try_from(x[1]).expect("a byte");
}

#[test]
fn an_error_that_is_unwrapped_panics() {
    let gpu = Gpu::auto().unwrap();
    for (x, message) in [([256, 0], "`Result::unwrap()` on an `Err` value"), ([0, 256], "a byte")] {
        narrow(gpu.grid(1, 1), &gpu.upload(&x).unwrap(), &mut gpu.zeros(2).unwrap()).unwrap();
        let error = gpu.sync().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::KernelPanic);
        assert!(error.to_string().ends_with(&format!("{message}: TryFromIntError(())")), "{error}");
    }
}

mod aliased {
    use cudarun::prelude::*;

    type Result<T> = std::result::Result<T, cudarun::Error>;

    #[kernels]
    mod with_host_code {
        use super::*;

        #[kernel]
        fn double(x: &mut [u32]) {
            x[0] *= 2;
        }

        pub fn doubled(gpu: &Gpu, value: u32) -> Result<u32> {
            let mut x = gpu.upload(&[value])?;
            double(gpu.grid(1, 1), &mut x)?;
            Ok(x.to_vec()?[0])
        }

        pub fn checked(value: u32) -> Result<u32> {
            Ok(value)
        }
    }

    #[test]
    fn host_code_in_a_module_may_use_an_outer_alias_of_result() {
        let value = with_host_code::checked(4).unwrap();
        assert_eq!(with_host_code::doubled(&Gpu::auto().unwrap(), value).unwrap(), 8);
    }
}
