//! How much more than its twin a Rust kernel may cost.

use cudarun_tests::cost::TRAFFIC;

use super::Pair;

/// The most instructions that a thread may run, over its twin's.
const INSTRUCTIONS: f64 = 1.25;
/// It may run this many more besides. A kernel that does little waits for memory, and checks are much of what it does.
const SPARE_INSTRUCTIONS: f64 = 24.0;
/// The least warps on a multiprocessor, over its twin's.
const OCCUPANCY: f64 = 0.6;
/// The least mean width of its loads or stores, over its twin's.
const WIDTH: f64 = 0.75;

/// It may make this many more accesses to shared memory, of any width. A reduction over a block makes a few.
const SPARE_SHARED: f64 = 4.0;

const UNFUSED: &str = "it does not use `mul_add`, and nvcc fuses a product with a sum";

/// Kernels that may break a rule: how far, in the rule's own terms, and why. One that is no longer needed is an error.
pub const EXCEPTIONS: &[(&str, Rule, f64, &str)] = &[
    ("matrix_exponential", Rule::Instructions, 1.8, UNFUSED),
    ("spectral_elements", Rule::Instructions, 1.4, UNFUSED),
    ("window_attention", Rule::Instructions, 1.5, UNFUSED),
    (
        "like_match",
        Rule::Instructions,
        1.8,
        "nothing bounds the position that it retries from, so that takes 64 bits",
    ),
    (
        "material_points",
        Rule::Instructions,
        1.8,
        "its atomic additions keep subnormals, and it waits for them",
    ),
    (
        "voxel_walk",
        Rule::Instructions,
        1.5,
        "the assembler predicates the arms of its branch, so each thread counts all",
    ),
    (
        "batch_norm_stats",
        Rule::Instructions,
        1.5,
        "its small input is too short for the batches that it tests for",
    ),
    (
        "neuron_channels",
        Rule::Width,
        2.6,
        "a load and a store that seldom run count in every round",
    ),
    ("rna_folding", Rule::Instructions, 1.5, "its sums wrap at 16 bits"),
    (
        "bfs_bottom_up",
        Rule::Instructions,
        1.7,
        "its short loop checks two indices, and waits for memory",
    ),
    (
        "boris_push",
        Rule::Width,
        2.7,
        "it stores the fields that change, and its twin the whole struct",
    ),
    (
        "meshlet_bounds",
        Rule::Instructions,
        1.6,
        "its loops are too short to repay the tests before them",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Instructions,
    LocalMemory,
    Occupancy,
    Width,
}

pub struct Fault {
    pub rule: Rule,
    /// How many times worse than its twin the kernel is.
    pub factor: f64,
    pub text: String,
}

pub fn faults(pair: &Pair) -> Vec<Fault> {
    let (Pair { rust, twin, .. }, mut faults) = (pair, Vec::new());
    let mut require = |holds: bool, rule, factor, what: &str, ours: f64, theirs: f64| {
        let text = format!("{} has {ours:.1} {what}, and its twin {theirs:.1}", pair.name);
        faults.extend((!holds).then_some(Fault { rule, factor, text }));
    };

    let (ours, theirs) = (rust.instructions(), twin.instructions());
    let holds = ours <= theirs * INSTRUCTIONS + SPARE_INSTRUCTIONS;
    require(holds, Rule::Instructions, ours / theirs, "instructions to run", ours, theirs);

    let (ours, theirs) = (rust.sass.local_bytes.into(), twin.sass.local_bytes.into());
    let holds = ours == 0.0 || theirs > 0.0;
    require(holds, Rule::LocalMemory, f64::INFINITY, "bytes of local memory", ours, theirs);

    let (ours, theirs) = (rust.resident_warps.into(), twin.resident_warps.into());
    require(
        ours >= theirs * OCCUPANCY,
        Rule::Occupancy,
        theirs / ours,
        "resident warps",
        ours,
        theirs,
    );

    for (kind, opcodes) in TRAFFIC {
        let traffic = [rust, twin].map(|cost| cost.traffic(opcodes));
        let [Some(ours), Some(theirs)] = traffic.map(|it| it.width()) else { continue };
        // The mean also falls where a kernel does without some wide accesses.
        let spare = if kind.contains("shared") { SPARE_SHARED } else { 0.0 };
        let holds = ours >= theirs * WIDTH || traffic[0].accesses <= traffic[1].accesses + spare;
        require(holds, Rule::Width, theirs / ours, &format!("bytes in its {kind}"), ours, theirs);
    }
    faults
}

/// The faults that no exception covers, and the exceptions that cover none.
pub fn unexcused(pair: &Pair) -> Vec<String> {
    let (mut faults, mut stale) = (faults(pair), Vec::new());
    for &(name, rule, factor, reason) in EXCEPTIONS.iter().filter(|it| it.0 == pair.name) {
        if faults.iter().all(|fault| fault.rule != rule) {
            stale.push(format!("{name} no longer needs its exception: {reason}"));
        }
        faults.retain(|fault| fault.rule != rule || fault.factor > factor);
    }
    faults.into_iter().map(|fault| fault.text).chain(stale).collect()
}
