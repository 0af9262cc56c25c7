// The sources and adapters that chains are made of.

/// What may be asked of a chain. Each level allows those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Forward,
    Back,
    Exact,
}

/// The numbers and the second iterator that an adapter may need.
struct Parts<'a> {
    count: usize,
    slice: &'static [u32],
    other: Option<Boxed<'a>>,
    other_level: Level,
}

/// A user's iterator that has only what it must, and goes on after a `None`.
struct Unfused(std::collections::VecDeque<Option<u32>>);

impl Iterator for Unfused {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        call("unfused front", &self.0.len());
        self.0.pop_front()?
    }
}

impl DoubleEndedIterator for Unfused {
    fn next_back(&mut self) -> Option<u32> {
        call("unfused back", &self.0.len());
        self.0.pop_back()?
    }
}

fn unfused(numbers: &[u32]) -> Unfused {
    Unfused(numbers.iter().map(|&it| (it % 4 != 0).then_some(it)).collect())
}

/// Its type is in sight, so that adapters can tell how far to trust it.
fn mapped(slice: &[u32]) -> iter::Map<SliceIter<'_>, fn(&u32) -> u32> {
    Slice::iter(slice).map(|it| call("mapped", &it))
}

static NOISY: [Noisy; 5] = [Noisy(1), Noisy(2), Noisy(3), Noisy(4), Noisy(5)];

/// Applies an adapter by name. The sources ignore `$it`.
#[rustfmt::skip]
macro_rules! apply {
    (boxed, $it:expr, $p:ident) => { $it };
    (slice, $it:expr, $p:ident) => { Slice::iter($p.slice) };
    (mapped, $it:expr, $p:ident) => { mapped($p.slice) };
    (chunks, $it:expr, $p:ident) => { Slice::chunks($p.slice, $p.count % 3 + 1) };
    (chunks_exact, $it:expr, $p:ident) => { Slice::chunks_exact($p.slice, $p.count % 3 + 1) };
    (windows, $it:expr, $p:ident) => { Slice::windows($p.slice, $p.count % 3 + 1) };
    (range, $it:expr, $p:ident) => { Range { start: $p.count % 5, end: $p.slice.len() } };
    (inclusive, $it:expr, $p:ident) => { RangeInclusive::new($p.count % 5, $p.slice.len()) };
    (counting, $it:expr, $p:ident) => { RangeFrom { start: $p.count % 5 }.take($p.slice.len()) };
    (array, $it:expr, $p:ident) => { IntoIterator::into_iter([3u32, 1, 4, 1, 5]) };
    (option, $it:expr, $p:ident) => { IntoIterator::into_iter($p.slice.first()) };
    (once, $it:expr, $p:ident) => { iter::once($p.count) };
    (repeat, $it:expr, $p:ident) => { iter::repeat(Noisy(1)).take($p.slice.len()) };
    (noisy, $it:expr, $p:ident) => { IntoIterator::into_iter(&NOISY).cloned() };
    (unfused, $it:expr, $p:ident) => { unfused($p.slice) };
    (from_fn, $it:expr, $p:ident) => {{ let mut it = unfused($p.slice); iter::from_fn(move || it.next()) }};
    (successors, $it:expr, $p:ident) => {
        iter::successors(Some($p.slice.len()), |it| { call("after", it); it.checked_sub(1) })
    };

    (map, $it:expr, $p:ident) => { $it.map(|it| call("map", &it)) };
    (inspect, $it:expr, $p:ident) => { $it.inspect(|it| { call("inspect", it); }) };
    (copied, $it:expr, $p:ident) => { $it.copied() };
    (cloned, $it:expr, $p:ident) => { $it.cloned() };
    (rev, $it:expr, $p:ident) => { $it.rev() };
    (fuse, $it:expr, $p:ident) => { $it.fuse() };
    (enumerate, $it:expr, $p:ident) => { $it.enumerate() };
    (skip, $it:expr, $p:ident) => { $it.skip($p.count) };
    (take, $it:expr, $p:ident) => { $it.take($p.count.saturating_mul(2)) };
    (step_by, $it:expr, $p:ident) => { $it.step_by($p.count % 3 + 1) };
    (zip, $it:expr, $p:ident) => { $it.zip($p.other()) };
    (zip_mapped, $it:expr, $p:ident) => { $it.zip(mapped(&NUMBERS[..$p.count % 7])) };
    (zip_range, $it:expr, $p:ident) => { iter::zip(Range { start: 0, end: $p.count % 7 }, $it) };
    (chain, $it:expr, $p:ident) => { $it.chain($p.other().cast()) };
    (filter, $it:expr, $p:ident) => { $it.filter(|it| call("filter", it) < 40) };
    (filter_map, $it:expr, $p:ident) => { $it.filter_map(|it| call("filter_map", &it).checked_sub(20)) };
    (flat_map, $it:expr, $p:ident) => { $it.flat_map(|it| unfused(&NUMBERS[call("flat_map", &it) as usize..][..3])) };
    (arrays, $it:expr, $p:ident) => { $it.flat_map(|it| [call("arrays", &it), 9]) };
    (flatten, $it:expr, $p:ident) => { $it.map(|it| call("flatten", &it).checked_sub(20)).flatten() };
    (take_while, $it:expr, $p:ident) => { $it.take_while(|it| call("take_while", it) < 50) };
    (skip_while, $it:expr, $p:ident) => { $it.skip_while(|it| call("skip_while", it) < 30) };
    (map_while, $it:expr, $p:ident) => { $it.map_while(|it| call("map_while", &it).checked_sub(10)) };
    (scan, $it:expr, $p:ident) => {
        $it.scan(0, |sum, it| { *sum += call("scan", &it); (*sum % 5 != 0).then_some(*sum) })
    };
    (peekable, $it:expr, $p:ident) => {{
        let mut it = $it.peekable();
        match $p.count % 3 {
            0 => result("peek", it.peek().map(Item::digest)),
            1 => result("next_if", it.next_if(|it| call("next_if", it) < 30).map(|it| it.digest())),
            _ => {}
        }
        it
    }};
}

impl<'a> Parts<'a> {
    fn other(&mut self) -> Boxed<'a> {
        self.other.take().unwrap_or_else(|| boxed!(mapped(self.slice)))
    }
}

/// The level after a source or an adapter, or `None` if it cannot follow one of `level`.
fn level_after(name: &str, level: Level, other: Level) -> Option<Level> {
    let at_most = |most: Level| if level < most { level } else { most };
    Some(match name {
        "rev" if level == Level::Forward => return None,
        "boxed" | "map" | "inspect" | "copied" | "cloned" | "rev" | "fuse" | "peekable" => level,
        "filter" | "filter_map" | "flat_map" | "arrays" | "flatten" => at_most(Level::Back),
        "chain" if other > Level::Forward => at_most(Level::Back),
        "zip" if other < Level::Exact => Level::Forward,
        "enumerate" | "skip" | "take" | "step_by" | "zip" | "zip_mapped" | "zip_range" => {
            if level == Level::Exact { level } else { Level::Forward }
        }
        "slice" | "mapped" | "chunks" | "chunks_exact" | "windows" | "range" | "array"
        | "option" | "once" | "noisy" | "repeat" => Level::Exact,
        "inclusive" | "unfused" => Level::Back,
        _ => Level::Forward,
    })
}

struct Stage {
    /// A source, or `boxed` for the chain so far, and then the adapters.
    names: &'static [&'static str],
    build: for<'a> fn(Boxed<'a>, &mut Parts<'a>) -> Boxed<'a>,
}

/// Adds a stage for each way to pick one name from each list.
macro_rules! stages {
    ($all:ident, [$($done:ident)*] [$($name:ident)*] $($rest:tt)*) => {
        stages!(@ $all, [$($done)*] [$($name)*] [$($rest)*])
    };
    (@ $all:ident, $done:tt [$($name:ident)*] $rest:tt) => {{ $(stages!(@@ $all, $done $name $rest);)* }};
    (@@ $all:ident, [$($done:ident)*] $name:ident [$($rest:tt)*]) => { stages!($all, [$($done)* $name] $($rest)*) };
    ($all:ident, [$($name:ident)*]) => {
        $all.push(Stage {
            names: &[$(stringify!($name)),*],
            #[allow(unused_variables)]
            build: |it, parts| {
                $(let it = apply!($name, it, parts);)*
                boxed!(it)
            },
        })
    };
}

/// Hands the adapters that can follow any other to `stages!`, as one more list.
macro_rules! then_any {
    ($all:ident, $($lists:tt)*) => {
        stages!($all, [] $($lists)* [map inspect fuse enumerate skip take step_by zip zip_mapped zip_range chain
            filter filter_map flat_map arrays flatten take_while skip_while map_while scan peekable])
    };
}

fn all_stages() -> Vec<Stage> {
    let mut all = Vec::new();
    stages!(all, [] [slice mapped chunks chunks_exact windows range inclusive counting array option once
        repeat noisy unfused from_fn successors]);
    then_any!(all, [boxed]);
    stages!(all, [] [boxed] [rev copied cloned]);
    stages!(all, [] [boxed] [skip take step_by chain flat_map] [chain take]);
    stages!(all, [] [mapped range] [skip take step_by zip_mapped zip_range]);
    stages!(all, [] [mapped] [skip rev] [zip_range]);
    stages!(all, [] [slice chunks range] [take] [skip enumerate zip_range take] [step_by]);
    stages!(all, [] [inclusive counting] [skip enumerate zip_range] [skip step_by]);
    #[cfg(all_pairs)]
    {
        then_any!(all, [slice chunks windows range inclusive array repeat noisy unfused]);
        then_any!(all, [boxed] [map rev copied cloned fuse enumerate skip take step_by zip chain filter
            filter_map flat_map flatten take_while skip_while map_while peekable]);
        stages!(all, [] [mapped slice] [rev fuse enumerate skip take step_by zip_mapped zip_range arrays peekable]
            [rev skip take step_by zip_mapped chain flatten]);
        stages!(all, [] [boxed] [map fuse enumerate skip take step_by zip chain filter flat_map peekable] [rev]);
    }
    all
}
