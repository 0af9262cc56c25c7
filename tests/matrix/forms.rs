//! Every form of the warp-level matrix instructions.

use crate::kernel::Form;
use crate::values::width;

fn vector(name: &str, count: usize) -> String {
    format!("{{{}}}", Vec::from_iter((0..count).map(|index| format!("{name}{index}"))).join(", "))
}

fn registers(ty: &str, elements: usize) -> usize {
    elements * width(ty) / 32 / width(ty).max(32)
}

/// Those of A or B in `wmma`.
fn factor_registers(ty: &str, elements: usize) -> usize {
    if ty == "f16" { 8 } else { registers(ty, elements) }
}

fn sides(shape: &str) -> [usize; 3] {
    let numbers = shape[1..].split(['n', 'k']).map(|side| side.parse().unwrap());
    Vec::from_iter(numbers).try_into().unwrap()
}

/// Each way to pick one of the words in each part of `pattern`, such as `a|b c`.
fn spellings(pattern: &'static str) -> Vec<Vec<&'static str>> {
    pattern.split(' ').fold(vec![vec![]], |all, part| {
        let longer =
            |start: Vec<_>| part.split('|').map(move |word| [&start[..], &[word]].concat());
        all.into_iter().flat_map(longer).collect()
    })
}

/// The opcode, the shape, the modifiers, and the types of D, A, B and C. A `=` repeats D or A.
const PRODUCTS: &[&str] = &[
    "mma m8n8k4 row.row|row.col|col.row|col.col f16|f32 f16 = =",
    "mma m8n8k4 row.row|row.col|col.row|col.col f32 f16 = f16",
    "mma m16n8k8|m16n8k16 row.col f16|f32 f16 = =",
    "mma m16n8k8|m16n8k16 row.col f32 bf16 = =",
    "mma m16n8k4|m16n8k8 row.col f32 tf32 = =",
    "mma m16n8k16|m16n8k32 row.col f16|f32 e4m3|e5m2 e4m3|e5m2 =",
    "mma m8n8k4|m16n8k4|m16n8k8|m16n8k16 row.col|row.col.rz|row.col.rm|row.col.rp f64 f64 = =",
    "mma m8n8k16|m16n8k16|m16n8k32 row.col|row.col.satfinite s32 s8|u8 s8|u8 =",
    "mma m8n8k32|m16n8k32|m16n8k64 row.col|row.col.satfinite s32 s4|u4 s4|u4 =",
    "mma m8n8k128|m16n8k128|m16n8k256 row.col.and.popc|row.col.xor.popc s32 b1 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k16|m16n8k32 row.col f16|f32 f16 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k16|m16n8k32 row.col f32 bf16 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k8|m16n8k16 row.col f32 tf32 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k64 row.col f32 e4m3|e5m2 e4m3|e5m2 =",
    "mma.sp|mma.sp::ordered_metadata m16n8k32|m16n8k64 row.col|row.col.satfinite s32 s8|u8 s8|u8 =",
    "mma.sp|mma.sp::ordered_metadata m16n8k64|m16n8k128 row.col|row.col.satfinite s32 s4|u4 s4|u4 =",
    "wmma.mma m16n16k16|m32n8k16|m8n32k16 row.row|row.col|col.row|col.col f16|f32 f16 = f16|f32",
    "wmma.mma m16n16k16|m32n8k16|m8n32k16 row.row|row.col|col.row|col.col f32 bf16 = =",
    "wmma.mma m16n16k16|m32n8k16|m8n32k16 row.row|row.col|col.row|col.col.satfinite s32 s8|u8 = =",
    "wmma.mma m16n16k8 row.row|row.col|col.row|col.col f32 tf32 = =",
    "wmma.mma m8n8k4 row.row|row.col.rz|col.row.rm|col.col.rp f64 f64 = =",
    "wmma.mma m8n8k32 row.col|row.col.satfinite s32 s4|u4 = =",
    "wmma.mma m8n8k128 row.col.and.popc|row.col.xor.popc s32 b1 = =",
];

fn add_product(forms: &mut Vec<Form>, words: &[&'static str]) {
    let &[opcode, shape, modifiers, d, a, b, c] = words else { unreachable!() };
    let (b, c) = (if b == "=" { a } else { b }, if c == "=" { d } else { c });
    let ([m, n, k], is_wmma, is_sparse) =
        (sides(shape), opcode == "wmma.mma", opcode.contains("sp"));
    let products = if (shape, a) == ("m8n8k4", "f16") { 4 } else { 1 };
    let factors = if is_wmma { factor_registers } else { registers };
    let left = factors(a, products * m * k / if is_sparse { 2 } else { 1 });
    let operands = [
        vector("d", registers(d, products * m * n)),
        vector("a", left),
        vector("b", factors(b, products * n * k)),
        vector("c", registers(c, products * m * n)),
    ];
    let types = if is_wmma && a == "f16" { [d, c].join(".") } else { [d, a, b, c].join(".") };
    let spelt = format!("{opcode}.sync.aligned.{shape}.{modifiers}.{types}");
    let selectors = if is_sparse { 64 / (k * width(a) / width(a).clamp(8, 16)) } else { 1 };
    for selector in 0..selectors {
        let tail = if is_sparse { format!(", e0, {selector}") } else { String::new() };
        let line = format!("{spelt} {}{tail};", operands.join(", "));
        let inputs = [a, b, c].into_iter().chain(is_sparse.then_some("metadata")).collect();
        forms.push(Form { name: format!("{spelt}{tail}"), line, inputs, is_wide: a == "f64" });
    }
}

/// The matrix, the layout, the shape and the type. A load of C has a store of D too.
const FRAGMENTS: &[&str] = &[
    "a|b row|col m16n16k16|m32n8k16|m8n32k16 f16|bf16|s8|u8",
    "c row|col m16n16k16|m32n8k16|m8n32k16 f16|f32|s32",
    "a|b row|col m16n16k8 tf32",
    "c row|col m16n16k8 f32",
    "a|b|c row|col m8n8k4 f64",
    "a row m8n8k32 s4|u4",
    "b col m8n8k32 s4|u4",
    "a row m8n8k128 b1",
    "b col m8n8k128 b1",
    "c row|col m8n8k32|m8n8k128 s32",
];

fn add_access(forms: &mut Vec<Form>, line: String, is_wide: bool) {
    let name = line.split(' ').next().unwrap().to_owned();
    forms.push(Form { name, line, inputs: vec!["bits"; 2], is_wide });
}

fn add_fragment(forms: &mut Vec<Form>, words: &[&'static str]) {
    let &[matrix, layout, shape, ty] = words else { unreachable!() };
    let [m, n, k] = sides(shape);
    let (rows, columns, count) = match matrix {
        "a" => (m, k, factor_registers(ty, m * k)),
        "b" => (k, n, factor_registers(ty, k * n)),
        _ => (m, n, registers(ty, m * n)),
    };
    let padded =
        (if layout == "row" { columns } else { rows } * width(ty)).next_multiple_of(128) + 128;
    let stride = format!(", {}", padded / width(ty));
    for (space, from, to, stride) in [("", "input", "output", ""), (".shared", "s", "s", &stride)] {
        let rest = format!("sync.aligned.{layout}.{shape}{space}.{ty}");
        let load = format!("wmma.load.{matrix}.{rest} {}, [{from}]{stride};", vector("d", count));
        let store = format!("wmma.store.d.{rest} [{to}], {}{stride};", vector("b", count));
        for line in [load].into_iter().chain((matrix == "c").then_some(store)) {
            add_access(forms, line, ty == "f64");
        }
    }
}

pub fn all() -> Vec<Form> {
    let mut forms = Vec::new();
    PRODUCTS.iter().flat_map(|it| spellings(it)).for_each(|words| add_product(&mut forms, &words));
    FRAGMENTS
        .iter()
        .flat_map(|it| spellings(it))
        .for_each(|words| add_fragment(&mut forms, &words));
    for words in spellings("1|2|4 |.trans |.shared") {
        let rest = format!("sync.aligned.m8n8.x{}.b16", words.concat());
        let (count, at) =
            (words[0].parse().unwrap(), if words[2].is_empty() { "far" } else { "near" });
        add_access(&mut forms, format!("ldmatrix.{rest} {}, [{at}];", vector("d", count)), false);
        add_access(&mut forms, format!("stmatrix.{rest} [{at}], {};", vector("b", count)), false);
    }
    add_access(&mut forms, "movmatrix.sync.aligned.m8n8.trans.b16 d0, b0;".into(), false);
    forms
}
/// `wgmma` on each type, for its arithmetic. B goes through shared memory.
pub fn of_warpgroups() -> Vec<Form> {
    let types = [
        "f16|f32 f16 f16",
        "f32 bf16 bf16",
        "f32 tf32 tf32",
        "f16|f32 e4m3|e5m2 e4m3|e5m2",
        "s32|satfinite.s32 s8|u8 s8|u8",
    ];
    let form = |words: Vec<&'static str>| {
        let (sum, a, b) = (words[0].trim_start_matches("satfinite."), words[1], words[2]);
        let name =
            format!("wgmma.mma_async.sync.aligned.m64n8k{}.{}", 256 / width(a), words.join("."));
        let count = registers(sum, 16 * 8);
        let copies =
            String::from_iter((0..count).map(|index| format!("mov.b32 d{index}, c{index}; ")));
        let flags = if sum == "s32" {
            ""
        } else if width(a) == 16 {
            ", 1, 1, 0"
        } else {
            ", 1, 1"
        };
        let line = format!(
            "{copies} mov.u32 near, s; bfe.u32 e0, near, 4, 14; cvt.u64.u32 word, e0; or.b64 word, word, 0x1000080000;\n\
             mad.lo.u32 near, t, 4, near; st.shared.b32 [near+0], b0; st.shared.b32 [near+128], b1;\n\
             fence.proxy.async; bar.sync 0; wgmma.fence.sync.aligned;\n\
             {name} {}, {}, word, 1{flags};\n\
             wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
            vector("d", count),
            vector("a", 4)
        );
        Form { name, line, inputs: vec![a, b, sum], is_wide: false }
    };
    types.into_iter().flat_map(spellings).map(form).collect()
}
