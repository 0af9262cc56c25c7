//! Raw pointers into a thread's own variables and into constants.

cases! {
    pointers {
        use core::ptr::{self, NonNull, addr_of, addr_of_mut};
        use core::slice;

        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Header {
            pub kind: u16,
            pub flags: u16,
            pub len: u32,
            pub weight: f32,
        }

        pub struct Node {
            pub value: u32,
            pub next: *const Node,
        }

        pub static TABLE: [u32; 6] = [0x0102_0304, 0x8090_a0b0, 7, 0xffff_fffe, 0x3f80_0000, 9];
        pub static HEADER: Header = Header { kind: 3, flags: 4, len: 5, weight: 6.0 };
        pub const NOTHING: *const u32 = ptr::null();

        pub fn words(n: u32) -> [u32; 6] {
            core::array::from_fn(|index| noise(n, index as u64) as u32)
        }

        pub unsafe fn load<T: Copy>(bytes: &[u8], at: usize) -> T {
            unsafe { ptr::read_unaligned(bytes.as_ptr().add(at) as *const T) }
        }
    }

    fn casts(n, log) {
        let mut word = noise(n, 0);
        let bytes = &mut word as *mut _ as *mut u8;
        unsafe {
            log.see(*bytes.add(3));
            *bytes.add(1) ^= 0x5a;
            log.see(*bytes.cast::<i16>());
            bytes.cast::<f32>().add(1).write(n as f32);
            log.see(bytes.cast::<i8>().offset(7).read());
        }
        log.see(word);
        let header = Header { kind: n as u16, flags: 0xbeef, len: n * 77, weight: 1.5 };
        log.see(unsafe { *(&header as *const Header).cast::<[u32; 3]>() });
        log.see(unsafe { *(&words(n) as *const [u32; 6] as *const u32).add(2) });
    }

    fn bytes_at_any_index(n, log) {
        let mut all = words(n);
        let bytes = unsafe { slice::from_raw_parts_mut(all.as_mut_ptr() as *mut u8, 24) };
        bytes[n as usize % 24] = 0xc3;
        bytes.swap(1, n as usize % 23);
        log.see(bytes[(n as usize * 7) % 24]);
        for at in [0, 1, 6, n as usize % 16] {
            log.see(unsafe { (load::<u64>(bytes, at), load::<i16>(bytes, at)) });
            log.see(unsafe { load::<[u16; 3]>(bytes, at) });
        }
        unsafe { bytes.as_mut_ptr().add(n as usize % 13).cast::<f64>().write_unaligned(-0.1) };
        log.see(all);
    }

    fn a_fill_stays_if_only_some_of_its_bytes_are_overwritten(n, log) {
        let (mut stack, mut len) = ([0x1111_1111u32; 40], 0);
        while len <= n as usize % 30 {
            unsafe { *(&raw mut stack[len]).cast::<u8>() = len as u8 };
            len += 1;
        }
        while len > 0 {
            len -= 1;
            log.see(stack[len]);
        }
    }

    fn a_word_of_which_some_bytes_are_indexed(n, log) {
        let mut words = [noise(n, 0), noise(n, 1)];
        let bytes = words.as_mut_ptr().cast::<u8>();
        for index in 0..n as usize % 3 {
            unsafe { *bytes.add(index) = 0x77 };
        }
        unsafe { *bytes.add(6) ^= 0x55 };
        log.see(words);
    }

    fn constants_as_other_types(n, log) {
        let at = n as usize % 20;
        unsafe {
            let bytes = slice::from_raw_parts(TABLE.as_ptr().cast::<u8>(), size_of_val(&TABLE));
            log.see((bytes[at], load::<u32>(bytes, at)));
            log.see(*TABLE.as_ptr().add(4).cast::<f32>());
            log.see(TABLE.as_ptr().cast::<i16>().add(at / 2).read_volatile());
        }
        log.see(NOTHING.is_null());
        log.see((ptr::eq(&HEADER, &HEADER), &raw const HEADER.len as usize - &raw const HEADER as usize));
    }

    fn copies(n, log) {
        let (from, mut to, count) = (words(n), [9u32; 6], n as usize % 5);
        unsafe {
            ptr::copy_nonoverlapping(from.as_ptr(), to.as_mut_ptr().add(1), count);
            log.see(to);
            let start = to.as_mut_ptr();
            ptr::copy(start, start.add(2), count);
            start.add(1).copy_to(start, count);
            start.cast::<u8>().copy_from(start.cast::<u8>().add(3), 2 * count);
            start.add(5).write_bytes(n as u8, 1);
            log.see(start.replace(4));
            ptr::swap(start, start.add(count));
            ptr::swap_nonoverlapping(start, start.add(3), count / 2);
            ptr::swap(start.cast::<[u32; 3]>(), start.add(1).cast());
            log.see(to);
            let mut word = 0u32;
            ptr::copy_nonoverlapping(from.as_ptr().cast::<u8>().add(5), &mut word as *mut _ as *mut u8, 4);
            log.see(word);
        }
    }

    fn distances(n, log) {
        let all = words(n);
        let top: *const u32 = all.iter().max().unwrap();
        unsafe {
            log.see((top.offset_from(all.as_ptr()), all.as_ptr().byte_offset_from(top)));
            log.see(top.offset_from_unsigned(&all[0]));
            let rows = [[0u16; 3]; 5];
            log.see(rows.as_ptr().offset_from(&rows[n as usize % 5]));
            log.see(*top.byte_add(8).wrapping_sub(1).wrapping_byte_offset(-4));
        }
        log.see(top as usize - all.as_ptr() as usize);
        let range = all.as_ptr_range();
        let (mut at, mut sum) = (range.start, 0u32);
        while at < range.end {
            sum = sum.rotate_left(3) ^ unsafe { *at };
            at = at.wrapping_add(1);
        }
        log.see((sum, at == range.end));
        log.see((top.cmp(&all.as_ptr().wrapping_add(2)), range.contains(&top)));
    }

    fn a_variable_has_one_address(n, log) {
        let (a, b) = (n, n);
        log.see((ptr::eq(&a, &a), ptr::eq(&a, &b)));
        let header = Header { kind: 1, flags: 2, len: n, weight: 0.5 };
        log.see(addr_of!(header.weight) as usize - ptr::addr_of!(header) as usize);
        let all = words(n);
        log.see((ptr::eq(&all[..2], &all[..3]), ptr::addr_eq(&all[..2], &all[..3])));
        log.see(NonNull::from(&a) == NonNull::from(&a));
        let mut pair = (n, 5u32);
        unsafe { *addr_of_mut!(pair.1) += *core::ptr::addr_of!(pair.0) };
        log.see(pair);
    }

    fn numbers_as_pointers(n, log) {
        let mut all = words(n);
        let address = all.as_mut_ptr() as usize + 4 * (n as usize % 6);
        unsafe { *(address as *mut u32) = 77 };
        let tagged = all.as_mut_ptr().map_addr(|it| it | 1);
        log.see((tagged.addr() & 3, tagged.is_aligned()));
        unsafe { *tagged.map_addr(|it| it & !1) += 1 };
        log.see(all);
        log.see(0x1_0000_0040 as *const u8 as u64);
        log.see(ptr::dangling::<u64>().addr());
        let some = ptr::without_provenance::<[u8; 6]>(1000 + n as usize);
        log.see([1, 2, 8, 64].map(|align| some.align_offset(align)));
    }

    fn a_type_that_is_erased_and_put_back_needs_no_layout(n, log) {
        let all = words(n);
        let mut context = (1u8, &all[..3], Some(n));
        let erased = &raw mut context as *mut core::ffi::c_void;
        let own = unsafe { &mut *erased.cast::<(u8, &[u32], Option<u32>)>() };
        own.2 = own.1.last().copied();
        log.see((context.0, context.2));
    }

    fn null_and_lists(n, log) {
        let last = Node { value: n, next: ptr::null() };
        let middle = Node { value: 20, next: &last };
        let first = Node { value: 300, next: if n % 2 == 0 { &middle } else { ptr::null() } };
        let mut at: *const Node = &first;
        while let Some(node) = unsafe { at.as_ref() } {
            log.see(node.value);
            at = node.next;
        }
        let (mut all, mut best) = (words(n), ptr::null_mut::<u32>());
        for it in &mut all {
            if *it % 3 == 0 {
                best = it;
            }
        }
        if let Some(best) = NonNull::new(best) {
            unsafe { best.write(best.read() / 3) };
        }
        log.see(all);
    }

    fn non_null_and_raw_slices(n, log) {
        let mut all = words(n);
        let start = NonNull::from(&mut all).cast::<u32>();
        unsafe {
            start.add(1).swap(start.add(n as usize % 6));
            start.add(3).copy_from(start, 2);
            let mut part = NonNull::slice_from_raw_parts(start.add(2), 3);
            part.as_mut().reverse();
            log.see((part.len(), start.add(4).offset_from(start)));
        }
        let whole: *const [u32] = &all;
        log.see((whole.len(), unsafe { &*(whole as *const [i32]) }));
        log.see(unsafe { &*ptr::slice_from_raw_parts(whole as *const u16, 3) });
    }

    fn aligned_middles(n, log) {
        #[repr(C, align(16))]
        struct Aligned([u8; 40]);
        let mut bytes = Aligned(core::array::from_fn(|index| (index as u32 * 37 + n) as u8));
        let (start, end) = (n as usize % 9, 40 - n as usize / 2);
        let (before, middle, after) = unsafe { bytes.0[start..end].align_to::<u64>() };
        log.see((before, (middle, after)));
        let (before, middle, after) = unsafe { bytes.0[start..end].align_to_mut::<[u16; 3]>() };
        middle.reverse();
        log.see((before.len(), (middle.len(), after.len())));
        log.see(bytes.0);
    }
}

#[test]
fn pointers_with_known_offsets_leave_variables_in_registers() {
    crate::assert_in_registers("pointers::casts");
}
