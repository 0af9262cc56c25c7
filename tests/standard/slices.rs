//! Slices and arrays. Each row works on a slice of 0 to 6 numbers, and then shows them all.

tables! {
    mod views for "slice" {}
    |n| (mut all, len, k) = (digits(n, 0), n as usize % 7, n as usize / 7 % 5), state all;
    {
        Is: all[..len] => len is_empty first first_mut last last_mut split_first split_first_mut split_last split_last_mut, ();
        Is: all[..len] => get get_mut split_at_checked split_at_mut_checked, (k);
        Is: all[..len] => get get_mut, (k..4);
        Is: all[..] => get_unchecked get_unchecked_mut split_at split_at_mut split_at_unchecked split_at_mut_unchecked, (k);
        Is: (&all[..len]) => split_off, (..k);
        Is: (&mut all[..len]) => split_off_mut, (k..);
    }
    {
        first_chunk last_chunk: (all[..len].first_chunk::<2>(), all[..len].last_chunk::<3>());
        first_chunk_mut: all[..len].first_chunk_mut::<2>().map(|it| it[1] = 9);
        last_chunk_mut: all[..len].last_chunk_mut::<2>().map(|it| it[0] = 9);
        split_first_chunk split_last_chunk: (all[..len].split_first_chunk::<2>(), all[..len].split_last_chunk::<2>());
        split_first_chunk_mut: all[..len].split_first_chunk_mut::<2>();
        split_last_chunk_mut: all[..len].split_last_chunk_mut::<2>();
        as_array as_mut_array: (all[..len].as_array::<3>().copied(), all[..len].as_mut_array::<4>());
        as_chunks as_rchunks: (all[..len].as_chunks::<2>(), all[..len].as_rchunks::<4>());
        as_chunks_mut: all[..len].as_chunks_mut::<4>();
        as_rchunks_mut: all[..len].as_rchunks_mut::<2>();
        as_chunks_unchecked: all[..len & 6].as_chunks_unchecked::<2>();
        as_chunks_unchecked_mut: all[..len & 6].as_chunks_unchecked_mut::<2>();
        as_flattened as_flattened_mut: ([[n, 1], [2, 3]][k % 2..].as_flattened()[1], [all, all].as_flattened_mut()[len + k]);
        as_ptr as_mut_ptr: { *all.as_mut_ptr().add(k) = 9; *all.as_ptr().add(2) };
        split_off_first split_off_last: { let mut rest = &all[..len]; (rest.split_off_first(), rest.split_off_last(), rest) };
        split_off_first_mut split_off_last_mut: { let mut rest = &mut all[..len]; (rest.split_off_first_mut(), rest.split_off_last_mut(), rest) };
        get_disjoint_mut: all.get_disjoint_mut([k, len]).map(|[a, b]| core::mem::swap(a, b)).map_err(|why| why as u8);
        get_disjoint_mut: all.get_disjoint_mut([1..k, len..5]).map_err(|why| why as u8);
        get_disjoint_unchecked_mut: all.get_disjoint_unchecked_mut([0..=k, 5..=5]);
        from_ref from_mut: { core::slice::from_mut(&mut all[k])[0] = 9; core::slice::from_ref(&n) };
    }

    mod parts for "slice" {}
    |n| (mut all, len, k) = (digits(n, 0), n as usize % 7, n as usize / 7 % 4), state ();
    {
        BothEnds: all[..len] => iter iter_mut, ();
        BothEnds: all[..len] => windows chunks chunks_mut chunks_exact chunks_exact_mut rchunks rchunks_mut rchunks_exact
            rchunks_exact_mut, (k + 1);
        BothEnds: all[..len] => split split_mut rsplit rsplit_mut split_inclusive split_inclusive_mut, (|x| *x < 3);
        BothEnds: all[..len] => chunk_by chunk_by_mut, (|a, b| a <= b);
        Forwards: all[..len] => splitn splitn_mut rsplitn rsplitn_mut, (k, |x| *x < 3);
    }
    {
        array_windows: BothEnds(all[..len].array_windows::<2>());
        rchunks_exact: all[..len].rchunks_exact(k + 1).remainder();
        iter: { let mut items = all[..len].iter(); items.nth(k); items.next_back(); items.as_slice() };
    }

    mod contents for "slice" {}
    |n| (mut all, len, k, mut other) = (digits(n, 0), n as usize % 7, n as usize / 7 % 5, digits(n, 1)), state all;
    {
        Is: all[..len] => reverse sort_unstable is_sorted, ();
        Is: all[..len] => contains binary_search, (&3);
        Is: all[..len] => starts_with ends_with strip_prefix strip_suffix, (&other[..k % 2]);
        Is: all[..len] => strip_prefix, (&[4]);
        Is: all[..len] => fill, (9);
        Is: all[..len] => fill_with, (|| { other[0] += 1; other[0] });
        Is: all[..len] => copy_from_slice clone_from_slice, (&other[..len]);
        Is: all[..len] => swap_with_slice, (&mut other[..len]);
        Is: all[..len] => sort_unstable_by, (|a, b| b.cmp(a));
        Is: all[..len] => sort_unstable_by_key is_sorted_by_key, (|x| x ^ 5);
        Is: all[..len] => is_sorted_by, (|a, b| a != b);
        Is: [1u8, 3, 4, 6][..k] => partition_point, (|x| *x < all[0]);
        Is: [1u8, 3, 4, 6][..k] => binary_search_by, (|x| x.cmp(&all[0]));
        Is: [1u8, 3, 4, 6][..k] => binary_search_by_key, (&all[0], |x| x + 1);
        Is: all[..] => rotate_left rotate_right select_nth_unstable, (k);
        Is: all[..] => select_nth_unstable_by, (k + 1, |a, b| b.cmp(a));
        Is: all[..] => select_nth_unstable_by_key, (k, |x| x ^ 5);
        Is: all[..] => swap, (k, 1);
        Is: all[..] => copy_within, (1..3, k);
    }
    {}

    mod text for "slice" {}
    |n| (mut text, len) = (digits(n, 0).map(|at| b" \tkK\n'\xe9Z"[at as usize]), n as usize % 7), state text;
    {
        Is: text[..len] => is_ascii make_ascii_uppercase make_ascii_lowercase trim_ascii trim_ascii_start trim_ascii_end, ();
        Is: text[..len % 2] => eq_ignore_ascii_case, (b"k");
    }
    {
        utf8_chunks: Forwards(text[..len].utf8_chunks().map(|chunk| (chunk.valid().as_bytes(), chunk.invalid())));
        escape_ascii: (text[..len].escape_ascii().count(), text[..len].escape_ascii().rev().fold(0u64, |all, x| all * 31 + x as u64));
    }

    mod arrays for "array" {
        use core::array;
    }
    |n| mut all = digits(n, 0), state all;
    {
        Is: all => as_slice as_mut_slice each_ref each_mut, ();
        Is: all => map, (|x| x as u32 + n);
    }
    {
        from_fn repeat: (array::from_fn::<_, 3, _>(|at| at + n as usize), array::repeat::<_, 2>(Some(n)));
        from into: (<[u32; 3]>::from((n, 1, 2)), { let pair: (u32, u32) = [n, 4].into(); pair });
        from_ref from_mut: { array::from_mut(&mut all[1])[0] = 9; array::from_ref(&n) };
        into_iter: { let mut items = all.into_iter(); items.nth(n as usize % 8); items.as_mut_slice().reverse(); items.as_slice().first().copied() };
    }
}
