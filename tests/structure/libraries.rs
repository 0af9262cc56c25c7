//! What other authors' crates have been seen to do.

cases! {
    habits {
        use core::mem::MaybeUninit;

        trait Storage {
            type Row<T, const N: usize>: Sized;
            const IS_KEPT: bool;
        }

        struct Kept;
        struct Dropped;

        impl Storage for Kept {
            type Row<T, const N: usize> = [T; N];
            const IS_KEPT: bool = true;
        }

        impl Storage for Dropped {
            type Row<T, const N: usize> = ();
            const IS_KEPT: bool = false;
        }

        struct Table<T, S: Storage> {
            row: S::Row<T, 2>,
        }

        impl<T, S: Storage> Table<T, S> {
            fn into_row(self) -> (<S as Storage>::Row<T, 2>, bool) {
                (self.row, S::IS_KEPT)
            }
        }

        struct Pair(u16, u16);

        impl Pair {
            fn bytes(self) -> [u8; size_of::<Self>()] {
                (u32::from(self.0) << 16 | u32::from(self.1)).to_le_bytes()
            }
        }
    }

    fn an_associated_type_can_be_generic(n, log) {
        log.see(Table::<u32, Kept> { row: [n, 7] }.into_row());
        log.see(Table::<u8, Dropped> { row: () }.into_row().1);
    }

    fn a_length_can_be_the_size_of_self(n, log) {
        log.see(Pair(n as u16, 300).bytes());
    }

    fn a_method_waits_for_the_type_behind_a_reference(n, log) {
        let mut room = [MaybeUninit::<u32>::uninit(); 4];
        // SAFETY: the index is less than the length.
        log.see(*unsafe { room.get_unchecked_mut(n as usize % 4).write(n) });
    }
}
