//! The optimiser. Each pass keeps a function's meaning by itself, so any of them may be left out.

mod address_reduction;
mod argument_writes;
mod batch_size;
pub(super) mod builder;
mod byte_groups;
mod byte_lanes;
mod byte_permutes;
mod byte_terms;
mod carry_chains;
mod cell_splitting;
mod check_hoisting;
mod check_sinking;
mod check_widening;
mod constant_bank;
mod constant_folding;
mod copy_overlap;
mod counter_sharing;
mod dead_code;
mod division;
mod dot_products;
mod exit_merging;
mod fill_removal;
mod fitting;
mod flag_removal;
mod full_unrolling;
mod funnel_shifts;
mod gathering;
mod guard_merging;
mod horner;
mod if_conversion;
mod index_expansion;
mod induction;
mod integer_idioms;
mod invariant_motion;
mod jump_threading;
mod load_hoisting;
mod load_scheduling;
mod load_speculation;
mod load_splitting;
mod loop_merging;
mod loop_rotation;
mod loop_versioning;
mod mask_removal;
mod mask_versioning;
mod match_conversion;
mod narrowing;
mod object_splitting;
mod orderings;
mod pairing;
mod partial_unrolling;
mod peeling;
mod peephole;
mod pointer_identities;
mod product_waits;
mod range_propagation;
mod range_test;
mod rematerialisation;
pub(super) mod rename;
mod replacement;
mod requested_unrolling;
mod roll_calls;
mod scalar_replacement;
mod shared_divisors;
mod shift_merging;
mod simplify_cfg;
mod single_rounds;
mod specialisation;
mod speculation;
mod spin_exits;
mod store_sinking;
mod tensor_maps;
mod test_raising;
mod tile_memory;
mod tile_prefetch;
mod trip_counting;
mod uniform_calls;
mod upper_bound;
mod value_numbering;
mod vectorisation;
mod vote_folding;
mod vote_merging;

pub use argument_writes::{check_groups, check_tables};
use cudarun_ptx::tiles::Memory;
pub use fitting::find_covers;
pub use uniform_calls::prove as prove_uniform_calls;

use super::analysis::Precondition;
use super::backend::Options;
use super::ir::{self, Architecture, Function, Loc};

/// A pass says whether it changed anything.
#[derive(Clone, Copy)]
struct Pass(&'static str, fn(&mut Function) -> bool);

macro_rules! passes {
    ($($constant:ident = $name:literal, $run:path;)*) => {
        $(const $constant: Pass = Pass($name, $run);)*
        /// The passes that [`Options::without`] may name.
        pub const PASSES: &[&str] = &[$($name,)* PAIRING, SPECULATION];
    };
}

passes! {
    CONSTANT_FOLDING = "constant_folding", constant_folding::run;
    DEAD_CODE = "dead_code", dead_code::run;
    SIMPLIFY_CFG = "simplify_cfg", simplify_cfg::run;
    JUMP_THREADING = "jump_threading", jump_threading::run;
    IF_CONVERSION = "if_conversion", if_conversion::run;
    VALUE_NUMBERING = "value_numbering", value_numbering::run;
    SCALAR_REPLACEMENT = "scalar_replacement", scalar_replacement::run;
    OBJECT_SPLITTING = "object_splitting", object_splitting::run;
    INDEX_EXPANSION = "index_expansion", index_expansion::run;
    LOAD_SPLITTING = "load_splitting", load_splitting::run;
    VOTE_FOLDING = "vote_folding", vote_folding::run;
    LOOP_MERGING = "loop_merging", loop_merging::run;
    FULL_UNROLLING = "full_unrolling", full_unrolling::run;
    SINGLE_ROUNDS = "single_rounds", single_rounds::run;
    INVARIANT_MOTION = "invariant_motion", invariant_motion::run;
    TRIP_COUNTING = "trip_counting", trip_counting::run;
    FLAG_REMOVAL = "flag_removal", flag_removal::run;
    TEST_RAISING = "test_raising", test_raising::run;
    COUNTER_SHARING = "counter_sharing", counter_sharing::run;
    EXIT_MERGING = "exit_merging", exit_merging::run;
    RANGE_PROPAGATION = "range_propagation", range_propagation::run;
    FILL_REMOVAL = "fill_removal", fill_removal::run;
    LOOP_VERSIONING = "loop_versioning", loop_versioning::run;
    LOAD_HOISTING = "load_hoisting", load_hoisting::run;
    PREDICATION = "predication", if_conversion::predicate;
    MATCH_CONVERSION = "match_conversion", match_conversion::run;
    PARTIAL_UNROLLING = "partial_unrolling", partial_unrolling::run;
    REQUESTED_UNROLLING = "requested_unrolling", requested_unrolling::run;
    CHECK_HOISTING = "check_hoisting", check_hoisting::run;
    CHECK_SINKING = "check_sinking", check_sinking::run;
    CHECK_WIDENING = "check_widening", check_widening::run;
    GUARD_MERGING = "guard_merging", guard_merging::run;
    ADDRESS_REDUCTION = "address_reduction", address_reduction::run;
    LOAD_SPECULATION = "load_speculation", load_speculation::run;
    LOAD_SCHEDULING = "load_scheduling", load_scheduling::run;
    VECTORISATION = "vectorisation", vectorisation::run;
    STORE_SINKING = "store_sinking", store_sinking::run;
    NARROWING = "narrowing", narrowing::run;
    MASK_REMOVAL = "mask_removal", mask_removal::run;
    INTEGER_IDIOMS = "integer_idioms", integer_idioms::run;
    DOT_PRODUCTS = "dot_products", dot_products::run;
    BYTE_PERMUTES = "byte_permutes", byte_permutes::run;
    FUNNEL_SHIFTS = "funnel_shifts", funnel_shifts::run;
    SHIFT_MERGING = "shift_merging", shift_merging::run;
    CARRY_CHAINS = "carry_chains", carry_chains::run;
    DIVISION = "division", division::run;
    VOTE_MERGING = "vote_merging", vote_merging::run;
    CONSTANT_BANK = "constant_bank", constant_bank::tables;
    LOOP_ROTATION = "loop_rotation", loop_rotation::run;
    REMATERIALISATION = "rematerialisation", rematerialisation::run;
}

/// These are only for tiles, which no random program has.
const SHARED_DIVISORS: Pass = Pass("shared_divisors", shared_divisors::run);
const MASK_VERSIONING: Pass = Pass("mask_versioning", mask_versioning::run);
/// The random IR reinterprets no memory either.
const CELL_SPLITTING: Pass = Pass("cell_splitting", cell_splitting::run);
/// Unlike those, it is told the architecture.
const PAIRING: &str = "pairing";
/// Without it, a kernel has only the images that any launch may run.
pub const SPECULATION: &str = "speculation";

/// How often the passes that feed each other take turns, at most. A loop nest needs a few for each level.
const MAX_TURNS: usize = 64;
const MAX_DEPTH: usize = 3 * ir::MAX_DEPTH;

struct Optimiser<'a> {
    function: &'a mut Function,
    options: &'a Options,
    error: Option<String>,
}

/// What all images share. An error is a bug in a pass.
pub fn simplify(function: &mut Function, options: &Options) -> Result<(), String> {
    uniform_calls::recognise(function);
    let mut optimiser = Optimiser { function, options, error: None };
    optimiser.simplify();
    optimiser.run_as(CONSTANT_BANK.0, &constant_bank::arguments);
    optimiser.run(INVARIANT_MOTION);
    optimiser.settle_ranges();
    if optimiser.run(FILL_REMOVAL) {
        // A loop that filled has few rounds left, or none.
        optimiser.run(FULL_UNROLLING);
        optimiser.tidy();
    }
    optimiser.error.map_or(Ok(()), Err)
}

/// Gives a kernel's tiles their memory and their tensor maps. `None` means that some window can have no map.
pub fn place_tiles(
    function: &mut Function,
    options: &Options,
) -> Result<Option<Memory>, (Loc, String)> {
    if !tensor_maps::run(function) {
        return Ok(None);
    }
    copy_overlap::run(function);
    tile_prefetch::start_early(function);
    let mut rotated =
        (!function.maps.is_empty() && options.runs("tile_prefetch")).then(|| function.clone());
    let mut memory = tile_memory::run(function)?;
    // Early copies need memory that a store could have used, and are not worth a stage.
    if let Some(mut rotated) = rotated.take_if(tile_prefetch::run)
        && let Ok(own) = tile_memory::run(&mut rotated)
        && tile_memory::stages(&rotated, own) >= tile_memory::stages(function, memory).min(4)
    {
        (*function, memory) = (rotated, Memory { is_persistent: true, ..own });
    }
    Optimiser { function, options, error: None }.tidy();
    Ok(Some(memory))
}

/// What the images share that any launch may run.
pub fn optimise(function: &mut Function, options: &Options) -> Result<(), String> {
    let mut optimiser = Optimiser { function, options, error: None };
    if options.runs(SPECULATION) && speculation::answer_hints(optimiser.function, None) {
        optimiser.tidy();
    }
    optimiser.count_inclusive_ranges();
    optimiser.cheapen_checks();
    optimiser.fit_the_machine();
    optimiser.error.map_or(Ok(()), Err)
}

/// The same for those that rest on a precondition, which it gives.
pub fn speculate(function: &mut Function, options: &Options) -> Result<Precondition, String> {
    let mut precondition = Precondition::default();
    speculation::assume_sizes(function, &mut precondition);
    let mut optimiser = Optimiser { function, options, error: None };
    if speculation::answer_hints(optimiser.function, Some(&mut precondition)) {
        optimiser.tidy();
        while optimiser.run(SINGLE_ROUNDS) {
            optimiser.simplify();
        }
    }
    optimiser.settle_ranges();
    optimiser.count_inclusive_ranges();
    if speculation::prove_indices(optimiser.function, &mut precondition, false) {
        optimiser.verify(SPECULATION);
        optimiser.tidy();
        optimiser.run(INVARIANT_MOTION);
    }
    // Predication hides what bounds them.
    optimiser.run_as(NARROWING.0, &narrowing::carried);
    optimiser.cheapen_checks();
    // Unrolling has made new indices.
    if optimiser.function.body.has_loop()
        && speculation::prove_indices(optimiser.function, &mut precondition, true)
    {
        optimiser.clean();
    }
    optimiser.function.has_aligned_slices = true;
    optimiser.fit_the_machine();
    speculation::require_alignment(optimiser.function, &mut precondition);
    optimiser.function.has_aligned_slices = false;
    let is_small = speculation::small_indices(optimiser.function, &mut precondition);
    narrowing::given(optimiser.function, &is_small);
    optimiser.run(INVARIANT_MOTION);
    optimiser.clean();
    optimiser.error.map_or(Ok(precondition), Err)
}

/// The last step for an image with tiles. No pass may follow, since any may move a check.
pub fn stop_in_step(function: &mut Function, options: &Options) -> Result<(), String> {
    if !function.has_tiles {
        return Ok(());
    }
    roll_calls::run(function, options.verify_each)?;
    ir::verify_within(function, MAX_DEPTH).map_err(|error| format!("after roll_calls: {error}"))
}

/// Whether [`finish`] may do different things for different architectures.
pub fn depend_on_architecture(function: &Function) -> bool {
    specialisation::applies(function) || pairing::applies(function)
}

/// The rest, for one image.
pub fn finish(
    function: &mut Function,
    options: &Options,
    architecture: &Architecture,
) -> Result<(), String> {
    let mut optimiser = Optimiser { function, options, error: None };
    if specialisation::run(optimiser.function, architecture) {
        optimiser.tidy();
    }
    if pairing::applies(optimiser.function) {
        optimiser.clean();
        optimiser.run_as(PAIRING, &|function| pairing::run(function, architecture));
        optimiser.clean();
    }
    optimiser.choose_instructions();
    product_waits::run(optimiser.function);
    optimiser.verify("the passes");
    optimiser.error.map_or(Ok(()), Err)
}

/// Cleans up after a later stage that has kept values in local variables. It moves nothing, and if `straightens`, it
/// also drops the branches that turn out to be needless.
#[cfg(feature = "spirv")]
pub(super) fn promote_variables(function: &mut Function, straightens: bool) {
    scalar_replacement::run(function);
    for _ in 0..MAX_TURNS {
        constant_folding::run(function);
        dead_code::run(function);
        if !(straightens && simplify_cfg::run(function)) {
            break;
        }
    }
}

impl Optimiser<'_> {
    fn run(&mut self, Pass(name, pass): Pass) -> bool {
        self.run_as(name, &pass)
    }

    fn run_as(&mut self, name: &str, pass: &dyn Fn(&mut Function) -> bool) -> bool {
        if self.error.is_some() || !self.options.runs(name) {
            return false;
        }
        let has_changed = pass(self.function);
        if self.options.verify_each {
            self.verify(name);
        }
        has_changed
    }

    fn verify(&mut self, after: &str) {
        if self.error.is_none() {
            let error = ir::verify_within(self.function, MAX_DEPTH).err();
            self.error = error.map(|error| format!("after {after}: {error}"));
        }
    }

    /// Gets locals into registers and constant loops written out.
    fn simplify(&mut self) {
        self.run(CONSTANT_FOLDING);
        self.run(SCALAR_REPLACEMENT);
        for _ in 0..MAX_TURNS {
            self.tidy();
            if self.run(CELL_SPLITTING) | self.run(SCALAR_REPLACEMENT)
                || self.run_as(OBJECT_SPLITTING.0, &object_splitting::free_counters)
            {
                continue;
            }
            if self.run(LOOP_MERGING) | self.run(IF_CONVERSION) | self.run(VOTE_FOLDING) {
                self.tidy();
            }
            if !self.run(FULL_UNROLLING)
                && !self.run(OBJECT_SPLITTING)
                && !self.run(INDEX_EXPANSION)
                && !self.run(LOAD_SPLITTING)
            {
                return;
            }
        }
        self.tidy();
    }

    fn settle_ranges(&mut self) {
        // An iterator's own checks follow from its own test, so they go before that is merged with another.
        self.propagate_ranges();
        if self.run(TRIP_COUNTING) | self.run(TEST_RAISING) {
            self.tidy();
            self.propagate_ranges();
        }
        if self.run(EXIT_MERGING) | self.run(COUNTER_SHARING) {
            self.tidy();
            self.propagate_ranges();
        }
    }

    /// It comes late, since a flag that the ranges decide leaves a simpler loop.
    fn count_inclusive_ranges(&mut self) {
        if self.run(FLAG_REMOVAL) {
            self.tidy();
            self.settle_ranges();
        }
    }

    fn cheapen_checks(&mut self) {
        if self.run(MATCH_CONVERSION) | self.run(PREDICATION) {
            self.clean();
            self.run(INVARIANT_MOTION);
        }
        for _ in 0..4 {
            if !self.run(LOOP_VERSIONING) {
                break;
            }
            self.tidy();
            self.run(INVARIANT_MOTION);
        }
        if self.run(LOAD_HOISTING) {
            self.clean();
            self.run(INVARIANT_MOTION);
        }
        if self.run(PARTIAL_UNROLLING) {
            // Its early loads are of no use until they are shared.
            self.run(VALUE_NUMBERING);
            self.run(FULL_UNROLLING);
            self.tidy();
            self.run(INVARIANT_MOTION);
        }
        if self.run(REQUESTED_UNROLLING) {
            self.tidy();
        }
        self.run(CHECK_HOISTING);
        self.run(CHECK_SINKING);
        self.run(CHECK_WIDENING);
    }

    fn propagate_ranges(&mut self) {
        for _ in 0..3 {
            if !self.run(RANGE_PROPAGATION) {
                break;
            }
            self.tidy();
            self.run(INVARIANT_MOTION);
        }
    }

    fn fit_the_machine(&mut self) {
        if self.function.has_aligned_slices && self.run(GUARD_MERGING) {
            self.tidy();
        }
        self.run(ADDRESS_REDUCTION);
        self.clean();
        self.run(INVARIANT_MOTION);
        self.run(LOAD_SPECULATION);
        self.run(VECTORISATION);
        self.run(LOAD_SCHEDULING);
    }

    /// It follows `pairing`, which looks for halves in the forms that `vectorisation` leaves.
    fn choose_instructions(&mut self) {
        if self.run(MASK_VERSIONING) | self.run(SHARED_DIVISORS) {
            self.run(DEAD_CODE);
        }
        self.run(NARROWING);
        self.run(INVARIANT_MOTION);
        self.clean();
        self.fit_the_integers();
        self.run(STORE_SINKING);
        if self.run(VOTE_MERGING) {
            self.clean();
        }
        if self.run(LOOP_ROTATION) {
            self.clean();
        }
        self.run(CONSTANT_BANK);
        self.run(REMATERIALISATION);
    }

    /// Picks the instructions for integer arithmetic that the assembler does not find by itself.
    fn fit_the_integers(&mut self) {
        let mut has_changed = self.run_and_fold(MASK_REMOVAL);
        if self.run_and_fold(INTEGER_IDIOMS) {
            self.run_and_fold(MASK_REMOVAL);
            has_changed = true;
        }
        for pass in
            [DOT_PRODUCTS, BYTE_PERMUTES, FUNNEL_SHIFTS, SHIFT_MERGING, CARRY_CHAINS, DIVISION]
        {
            has_changed |= self.run_and_fold(pass);
        }
        if has_changed {
            self.run(INVARIANT_MOTION);
            self.clean();
        }
    }

    fn run_and_fold(&mut self, pass: Pass) -> bool {
        let has_changed = self.run(pass);
        if has_changed {
            self.run(CONSTANT_FOLDING);
            self.run(DEAD_CODE);
        }
        has_changed
    }

    fn clean(&mut self) {
        self.run(CONSTANT_FOLDING);
        self.run(VALUE_NUMBERING);
        self.run(DEAD_CODE);
    }

    /// The same, and control flow too.
    fn tidy(&mut self) {
        for _ in 0..MAX_TURNS {
            self.run(CONSTANT_FOLDING);
            self.run(DEAD_CODE);
            if !(self.run(SIMPLIFY_CFG) | self.run(JUMP_THREADING)) {
                break;
            }
        }
        if self.run(VALUE_NUMBERING) {
            self.run(CONSTANT_FOLDING);
            self.run(DEAD_CODE);
        }
    }
}
