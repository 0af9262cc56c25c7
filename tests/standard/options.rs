//! `Option` and `Result`.

tables! {
    mod option for "option::Option" {}
    |n| (mut a, b, some) = ((n % 2 == 0).then_some(n), (n % 3 == 0).then_some(n + 7), Some(n)), state a;
    {
        Is: a => is_some is_none as_ref as_mut as_slice as_mut_slice unwrap_or_default get_or_insert_default take, ();
        Is: a => is_some_and is_none_or map, (|x| x > 20);
        Is: a => unwrap_or ok_or insert get_or_insert replace, (5);
        Is: a => unwrap_or_else ok_or_else get_or_insert_with, (|| n * 3);
        Is: a => and or xor zip, (b);
        Is: a => filter take_if, (|x| *x > 20);
        Is: a => and_then, (|x| x.checked_sub(9));
        Is: a => or_else, (|| b);
        Is: a => map_or, (1, |x| x + 2);
        Is: a => map_or_else, (|| 1, |x| x + 2);
        BothEnds: a => iter iter_mut, ();
        Is: some => unwrap unwrap_unchecked, ();
        Is: some => expect, ("it is there");
        Is: a.as_ref() => copied cloned as_deref, ();
        Is: a.zip(b) => unzip, ();
        Is: a.map(|_| b) => flatten, ();
        Is: a.map(|x| b.ok_or(x)) => transpose, ();
    }
    {
        inspect: b.inspect(|x| a = Some(x + 1));
        as_deref_mut: a.as_mut().as_deref_mut().map(|x| *x += 1);
        from: (Option::from(n) == a, Option::<&u32>::from(&b).copied(), { for x in &mut a { *x += 2 } });
    }

    mod result for "result::Result" {}
    |n| (mut a, b, good, bad) = (
        if n % 2 == 0 { Ok(n) } else { Err(n as u8) },
        if n % 3 == 0 { Ok(n + 7) } else { Err(1u8) },
        Ok::<u32, u8>(n),
        Err::<u8, u32>(n),
    ), state a;
    {
        Is: a => is_ok is_err ok err as_ref as_mut unwrap_or_default, ();
        Is: a => is_ok_and is_err_and map map_err, (|x| x > 20);
        Is: a => and or, (b);
        Is: a => and_then or_else, (|_| b);
        Is: a => unwrap_or, (5);
        Is: a => unwrap_or_else, (u32::from);
        Is: a => map_or, (1, |x| x + 2);
        Is: a => map_or_else, (|e| e as u32, |x| x + 2);
        BothEnds: a => iter iter_mut into_iter, ();
        Is: good => unwrap unwrap_unchecked, ();
        Is: good => expect, ("it is good");
        Is: bad => unwrap_err unwrap_err_unchecked, ();
        Is: bad => expect_err, ("it is bad");
        Is: a.as_ref() => copied cloned, ();
        Is: a.map(|_| b) => flatten, ();
        Is: a.map(|_| b.ok()) => transpose, ();
    }
    {
        inspect: b.inspect(|x| a = Ok(x + 1));
        as_deref: a.as_ref().as_deref().ok().copied();
        as_deref_mut: a.as_mut().as_deref_mut().map(|x| *x += 1).is_ok();
        inspect_err: b.inspect_err(|x| a = Err(x + 1));
    }
}
