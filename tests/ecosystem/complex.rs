//! `Complex` as signal and fractal code spells it.

cases! {
    with_complex {
        use num_complex::{Complex, Complex32, Complex64, c64};

        fn number(n: u32, salt: u64) -> Complex32 {
            let part = |salt| (noise(n, salt) % 2001) as f32 / 500.0 - 2.0;
            Complex::new(part(salt), part(salt + 1))
        }

        impl<T: Seen> Seen for Complex<T> {
            fn show(self, log: &mut Log<'_>) {
                log.see((self.re, self.im));
            }
        }
    }

    fn escape_time(n, log) {
        let (c, mut z, mut steps) = (number(n, 1), Complex::new(0.0, 0.0), 0u32);
        while steps < 20 && z.norm_sqr() <= 4.0 {
            z = z * z + c;
            steps += 1;
        }
        log.see((z, steps));
    }

    fn operators(n, log) {
        let (a, mut b) = (number(n, 1), number(n, 3));
        b *= 0.5;
        b += &a.conj() * Complex32::I - 1.0;
        log.see(2.0 * a / b + (1.0 - a).powi(-3));
        log.see([a, b].iter().map(|z| z.scale(3.0)).sum::<Complex32>());
        let Complex64 { re, im } = -c64(a.re, b.im).inv();
        log.see((re, im));
        log.see(Complex::new(n as i32, 3) * Complex { re: 2, im: -1 } == Complex::from(15));
    }
}
