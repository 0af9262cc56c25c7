//! Runs the compiler on each instance of a kernel.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cudarun_ptxgen::rust::backend::{self, Images, Tiled};
use cudarun_ptxgen::rust::forms::{Declared, Failure, Job, Made};
use cudarun_ptxgen::rust::front::{Compiler, Diagnostic, Message, Passing, Request};
use cudarun_ptxgen::rust::ir::Location;
use cudarun_ptxgen::syntax::instances::Instance;
use proc_macro2::{Span, TokenStream};
use syn::{Safety, Signature};

use super::bounds::Bounds;
use super::options::Options;

/// The words in lower case that ptxas keeps for itself, and the functions that the driver supplies.
const RESERVED: [&str; 5] = ["function_name", "inlined_at", "free", "malloc", "vprintf"];

pub struct Built {
    pub instance: Instance,
    pub symbol: String,
    pub bounds: Bounds,
    pub images: Images,
    /// The forms of a kernel with tiles, slowest first. `images` is then the first of them.
    pub tiled: Vec<Tiled>,
    pub passing: Vec<Passing>,
    pub param_bytes: usize,
    pub sites: Vec<(Location, Message)>,
    pub texts: Vec<String>,
    /// The bits of the constants from outside, as expressions.
    pub handed: Vec<TokenStream>,
    /// Whether it can reach no `unsafe` code, and so no memory but its arguments'.
    pub is_confined: bool,
}

fn at(span: Span, message: String) -> Vec<Diagnostic> {
    vec![Diagnostic::new(span, message)]
}

fn our_fault(what: &str) -> String {
    format!(
        "cudarun's compiler failed on this, through a fault of its own: {what}\nhelp: please report it, with the code"
    )
}

/// A bug of ours is then an error beside a launcher, and not the loss of a whole module.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        our_fault(
            payload
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(payload.downcast_ref::<&str>().copied())
                .unwrap_or("a panic"),
        )
    })
}

/// `total<f32>` becomes `total_f32`.
fn symbol(name: &str) -> String {
    let words: Vec<&str> = name
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("_");
    // The rest could be taken for a name of PTX's own, or of the writer's.
    let is_taken = joined.starts_with("cudarun") || RESERVED.contains(&&*joined);
    if joined.starts_with(|c: char| c.is_ascii_lowercase()) && !is_taken {
        joined
    } else {
        format!("kernel_{joined}")
    }
}

pub fn build(
    compiler: &mut Compiler,
    signature: &Signature,
    options: &Options,
    instance: Instance,
) -> Result<Built, Vec<Diagnostic>> {
    let name = &signature.ident;
    let request = Request {
        name,
        args: instance.0.iter().map(|argument| argument.value.clone()).collect(),
        checks_indices: !matches!(signature.safety, Safety::Unsafe(_)),
        is_fast: options.is_fast,
    };
    let last_file = RefCell::new(Arc::<str>::from(""));
    let locate = |span: Span| {
        let (place, mut file) = (span.unwrap(), last_file.borrow_mut());
        if **file != place.file() {
            *file = place.file().into();
        }
        Location { file: file.clone(), line: place.line() as u32, column: place.column() as u32 }
    };
    let mut settings = backend::Options {
        without: options.without.clone().unwrap_or_default(),
        verify_each: options.without.is_some(),
        ..Default::default()
    };
    settings.target = options.arch.unwrap_or(settings.target);
    guarded(|| {
        let (bounds, symbol) =
            (Bounds::of(compiler, options, &request)?, symbol(&instance.name(name)));
        let Bounds { block, min_blocks, max_registers, .. } = bounds;
        let declared = Declared { symbol: symbol.clone(), block, min_blocks, max_registers };
        let job = Job { compiler, request: &request, locate: &locate, declared, options: settings };
        let Made { images, tiled, passing, param_bytes, sites, texts } =
            job.run().map_err(|failure| match failure {
                Failure::Refused(diagnostics) => diagnostics,
                Failure::Internal(why) => at(name.span(), our_fault(&why)),
            })?;
        let handed = compiler.handed();
        Ok(Built {
            handed,
            is_confined: false,
            instance,
            symbol,
            bounds,
            images,
            tiled,
            passing,
            param_bytes,
            sites,
            texts,
        })
    })
    .map_err(|why| at(name.span(), why))?
}
