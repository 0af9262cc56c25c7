//! `mem`, `ptr` and `Cell`. An address differs between the two sides, so the rows show distances and contents.

tables! {
    mod values for "mem" {
        use core::mem;
    }
    |n| (mut a, mut b, k) = (n, !n, n as usize % 5), state (a, b);
    {}
    {
        size_of align_of min_align_of: (mem::size_of::<[u16; 3]>(), mem::align_of::<u128>(), mem::min_align_of::<f32>());
        size_of_val align_of_val min_align_of_val: (mem::size_of_val(&[n; 4][k..]), mem::align_of_val(&n), mem::min_align_of_val(&[1u16][..]));
        discriminant: mem::discriminant(&n.checked_sub(9)) == mem::discriminant(&Some(1));
        drop forget: (drops(|it| mem::drop(it)), drops(|it| mem::forget(it)));
        needs_drop: (mem::needs_drop::<u32>(), mem::needs_drop::<[Option<Counted<'_>>; 2]>());
        replace take: (mem::replace(&mut a, 5), mem::take(&mut b));
        swap: mem::swap(&mut a, &mut b);
        transmute transmute_copy: (mem::transmute::<u32, [u16; 2]>(b), mem::transmute_copy::<_, u64>(&[a, b, 3]));
        zeroed: mem::zeroed::<[f32; 2]>();
    }

    mod maybe_uninit for "mem::MaybeUninit" {
        use core::mem::MaybeUninit;
    }
    |n| () = (), state ();
    {
        Is: MaybeUninit::new(n) => assume_init assume_init_read assume_init_ref assume_init_mut, ();
        Is: MaybeUninit::<u32>::uninit() => write, (n);
    }
    {
        assume_init_drop: drops(|it| MaybeUninit::new(it).assume_init_drop());
        new zeroed: [MaybeUninit::new(n), MaybeUninit::zeroed()].map(|it| it.assume_init());
        uninit as_ptr as_mut_ptr: { let mut room = MaybeUninit::<u32>::uninit(); room.as_mut_ptr().write(n); *room.as_ptr() };
    }

    mod manually_drop for "mem::ManuallyDrop" {
        use core::mem::ManuallyDrop;
    }
    |n| () = (), state ();
    {}
    {
        new into_inner: ManuallyDrop::into_inner(ManuallyDrop::new(n));
        drop: drops(|it| ManuallyDrop::drop(&mut ManuallyDrop::new(it)));
        take: ManuallyDrop::take(&mut ManuallyDrop::new(n));
    }

    mod raw_slices for "slice" {
        use core::mem::MaybeUninit;
        use core::slice;
    }
    |n| (mut all, k) = ([n, !n, 7, n * 9], n as usize % 4), state all;
    {
        Is: [MaybeUninit::<u32>::uninit(); 4][k..] => write_copy_of_slice write_clone_of_slice, (&all[k..]);
        Is: all.map(MaybeUninit::new)[k..] => assume_init_ref assume_init_mut, ();
        Is: all[1..] => element_offset, (&all[k]);
    }
    {
        assume_init_drop: drops(|it| [MaybeUninit::new(it)][..k % 2].assume_init_drop());
        from_raw_parts: slice::from_raw_parts(all.as_ptr(), k);
        from_raw_parts_mut: slice::from_raw_parts_mut(all.as_mut_ptr(), k).reverse();
        as_ptr_range: { let range = all[k..].as_ptr_range(); (*range.start, range.end.offset_from(range.start)) };
        as_mut_ptr_range: *all[..=k].as_mut_ptr_range().end.sub(1) = 0;
        align_to: all[k..].align_to::<u16>();
        align_to_mut: all.align_to_mut::<u8>().1[k] = 1;
    }

    mod pointers for "pointer" {
        use core::ptr;

        fn target<T: Copy>(at: *const T) -> T {
            unsafe { *at }
        }
    }
    |n| (mut all, mut other, k) = ([n, !n, 7, n * 9, 1], [3, n], n as usize % 3), state (all, other);
    {
        target: all.as_ptr() => add wrapping_add, (k);
        target: all.as_ptr().add(3) => sub wrapping_sub, (k);
        target: all.as_ptr().add(3) => offset wrapping_offset, (1 - k as isize);
        target: all.as_ptr() => byte_add wrapping_byte_add, (4 * k);
        target: all.as_ptr().add(3) => byte_sub wrapping_byte_sub, (4 * k);
        target: all.as_ptr().add(3) => byte_offset wrapping_byte_offset, (-4 * k as isize);
        target: all.as_ptr() => with_addr, (all.as_ptr().addr() + 4 * k);
        target: all.as_ptr() => map_addr, (|address| address + 4 * k);
        Is: all.as_ptr().add(k) => offset_from byte_offset_from offset_from_unsigned byte_offset_from_unsigned, (all.as_ptr());
        Is: all.as_mut_ptr().add(k) => is_null is_aligned as_ref as_mut as_ref_unchecked as_mut_unchecked read read_volatile
            read_unaligned, ();
        Is: all.as_mut_ptr().add(k) => write write_volatile write_unaligned replace, (n + 2);
        Is: all.as_mut_ptr().add(k) => write_bytes, (n as u8, 2);
        Is: all.as_mut_ptr().add(k) => swap, (other.as_mut_ptr());
        Is: all.as_mut_ptr().add(k) => copy_to copy_to_nonoverlapping copy_from copy_from_nonoverlapping, (other.as_mut_ptr(), 2);
        Is: all.as_ptr().cast::<u8>().add(k) => align_offset, (4);
        Is: ptr::slice_from_raw_parts(all.as_ptr(), k) => len is_empty, ();
    }
    {
        cast cast_mut cast_const: *all.as_ptr().cast_mut().cast::<u16>().cast_const().add(k);
        drop_in_place: drops(|it| { let mut room = core::mem::MaybeUninit::new(it); room.as_mut_ptr().drop_in_place() });
        addr: all.as_ptr().add(k).addr() - all.as_ptr().addr();
        as_array: ptr::slice_from_raw_parts(all.as_ptr(), k).as_array::<2>().map(target);
        as_mut_array: ptr::slice_from_raw_parts_mut(all.as_mut_ptr(), k).as_mut_array::<2>().map(|it| (*it)[1] = 0);
        expose_provenance: all.as_ptr().add(k).expose_provenance() - all.as_ptr().addr();
    }

    mod pointer_functions for "ptr" {
        use core::ptr;
    }
    |n| (mut all, mut other, k) = ([n, !n, 7, n * 9, 1], [3, n], n as usize % 3), state (all, other);
    {}
    {
        slice_from_raw_parts: &*ptr::slice_from_raw_parts(all.as_ptr(), k);
        slice_from_raw_parts_mut: (*ptr::slice_from_raw_parts_mut(all.as_mut_ptr(), k)).reverse();
        with_exposed_provenance: *ptr::with_exposed_provenance::<u32>(all.as_ptr().expose_provenance() + 4 * k);
        with_exposed_provenance_mut: *ptr::with_exposed_provenance_mut::<u32>(all.as_mut_ptr().expose_provenance() + 4 * k) = 0;
        without_provenance without_provenance_mut: (ptr::without_provenance::<u8>(k).addr(), ptr::without_provenance_mut::<u8>(k).is_null());
        null null_mut: (ptr::null::<u32>().is_null(), ptr::null_mut::<u32>().as_mut());
        dangling dangling_mut: (ptr::dangling::<u32>().addr(), ptr::dangling_mut::<u64>().is_aligned());
        from_ref from_mut: { *ptr::from_mut(&mut all[k]) += 1; *ptr::from_ref(&all[1]) };
        eq addr_eq: (ptr::eq(&all[k..], &all[1..]), ptr::addr_eq(&all[k], &all));
        read read_unaligned read_volatile: (ptr::read(&all[k]), ptr::read_unaligned(all.as_ptr().byte_add(k)), ptr::read_volatile(&all[k]));
        write write_volatile: (ptr::write(&mut all[k], 5), ptr::write_volatile(&mut other[1], 6));
        write_unaligned write_bytes: (ptr::write_unaligned(all.as_mut_ptr().byte_add(k), 0x0102_0304), ptr::write_bytes(other.as_mut_ptr(), 9, k));
        drop_in_place: drops(|it| ptr::drop_in_place(core::mem::MaybeUninit::new(it).as_mut_ptr()));
        replace swap: (ptr::replace(&mut all[k], 5), ptr::swap(&mut all[4], &mut other[1]));
        copy: { let first = all.as_mut_ptr(); ptr::copy(first.add(1), first.add(k), 3) };
        copy_nonoverlapping: ptr::copy_nonoverlapping(all.as_ptr(), other.as_mut_ptr(), k);
        swap_nonoverlapping: ptr::swap_nonoverlapping(all.as_mut_ptr(), other.as_mut_ptr(), k);
    }

    mod non_null for "ptr::NonNull" {
        use core::num::NonZero;
        use core::ptr::NonNull;

        fn at(all: &mut [u32], k: usize) -> NonNull<u32> {
            unsafe { NonNull::new_unchecked(all.as_mut_ptr().add(k)) }
        }

        fn target(at: NonNull<u32>) -> u32 {
            unsafe { *at.as_ptr() }
        }
    }
    |n| (mut all, mut other, k) = ([n, !n, 7, n * 9, 1], [3, n], n as usize % 3), state (all, other);
    {
        target: at(&mut all, 2) => add sub, (k);
        target: at(&mut all, 2) => offset, (1 - k as isize);
        target: at(&mut all, 2) => byte_add byte_sub, (4 * k);
        target: at(&mut all, 2) => byte_offset, (-4 * k as isize);
        target: at(&mut all, 0) => map_addr, (|address| address.saturating_add(4 * k));
        Is: at(&mut all, k) => offset_from byte_offset_from offset_from_unsigned byte_offset_from_unsigned, (at(&mut all, 0));
        Is: at(&mut all, k) => is_aligned as_ref as_mut read read_volatile read_unaligned, ();
        Is: at(&mut all, k) => write write_volatile write_unaligned replace, (n + 2);
        Is: at(&mut all, k) => write_bytes, (n as u8, 2);
        Is: at(&mut all, k) => swap, (at(&mut other, 1));
        Is: at(&mut all, k) => copy_to copy_to_nonoverlapping copy_from copy_from_nonoverlapping, (at(&mut other, 0), 2);
        Is: at(&mut all, 0).cast::<u8>().add(k) => align_offset, (4);
        Is: NonNull::slice_from_raw_parts(at(&mut all, 0), k) => len is_empty, ();
    }
    {
        new: NonNull::new(if k == 0 { core::ptr::null_mut() } else { all.as_mut_ptr() }).map(target);
        new_unchecked as_ptr cast: *NonNull::new_unchecked(all.as_mut_ptr()).cast::<u8>().as_ptr().add(k);
        from_ref from_mut: (target(NonNull::from_ref(&all[k])), NonNull::from_mut(&mut other[1]).write(0));
        slice_from_raw_parts: NonNull::slice_from_raw_parts(at(&mut all, 1), k).as_ref();
        dangling without_provenance: (NonNull::<u64>::dangling().is_aligned(), NonNull::<u8>::without_provenance(NonZero::<usize>::MIN).addr().get());
        drop_in_place: drops(|it| NonNull::new_unchecked(core::mem::MaybeUninit::new(it).as_mut_ptr()).drop_in_place());
        addr with_addr: { let first = at(&mut all, 0); target(first.with_addr(first.add(k).addr())) };
        expose_provenance with_exposed_provenance: target(NonNull::with_exposed_provenance(at(&mut all, k).expose_provenance()));
    }

    mod cells for "cell::Cell" {
        use core::cell::Cell;

        const FRESH: Cell<u32> = Cell::new(5);

        #[derive(Clone, Default, PartialEq, PartialOrd)]
        struct Counter(Cell<u32>);

        impl Counter {
            fn tick(&self) -> u32 {
                self.0.replace(self.0.get() + 1)
            }
        }
    }
    |n| (mut all, k) = ([n, !n, 7], n as usize % 3), state all;
    {
        Is: Cell::new(n) => get into_inner get_mut take, ();
        Is: Cell::from_mut(&mut all[k]) => set replace, (9);
        Is: Cell::from_mut(&mut all[k]) => update, (|x| x * 3);
        Is: Cell::from_mut(&mut all[k]) => swap, (&Cell::from(4));
    }
    {
        new as_ptr: { let cell = Cell::new(n); *cell.as_ptr() += 1; cell.swap(&cell); cell.get() };
        from_mut as_slice_of_cells: for pair in Cell::from_mut(&mut all[k..]).as_slice_of_cells().windows(2) { pair[1].set(pair[0].get() + 1) };
        as_array_of_cells: Cell::from_mut(&mut all).as_array_of_cells()[k].set(0);
        : { let counter = Counter::default(); let tick = || counter.tick(); ((0..k).map(|_| tick()).sum::<u32>(), counter.clone().tick(), counter > Counter::default()) };
        : { FRESH.set(n); let fresh = &Cell::new(1); fresh.set(fresh.get() + n); (FRESH.get(), fresh.get()) };
    }
}
