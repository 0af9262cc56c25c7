//! From the front end's IR to PTX.

use cudarun_ptx::{Target, Version};

use super::ir::{self, Architecture, Function, Location};
pub use super::passes::PASSES;
use super::{limits, passes, write};

#[derive(Clone, Debug)]
pub struct Options {
    /// The names of the passes that are off.
    pub without: Vec<String>,
    /// Whether the IR is verified after each pass, and not only before the first and after the last.
    pub verify_each: bool,
    /// The module's `.version` and `.target` are at least these, and later if the target or an instruction needs it.
    pub version: Version,
    pub target: Target,
}

impl Default for Options {
    fn default() -> Self {
        let (version, target) = (Version { major: 7, minor: 4 }, Target::numbered(70));
        Self { without: Vec::new(), verify_each: false, version, target }
    }
}

#[derive(Clone, Debug)]
pub struct Emitted {
    /// A whole module with one entry.
    pub ptx: String,
    /// Whether the entry has one more parameter, for [`cudarun_ptx::panic_print`].
    pub reports: bool,
    /// The module's `.version` and `.target`.
    pub version: Version,
    pub target: Target,
}

/// Why there is no PTX.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// The kernel asks for more than any GPU has. The message is for its author.
    Limit(String),
    /// The verifier found a fault of the front end's, or of a pass.
    Internal(String),
}

/// A kernel's first image, which is for [`Options::target`].
pub fn emit(
    function: Function,
    locations: &[Location],
    options: &Options,
) -> Result<Emitted, Error> {
    images(function, locations, options).map(|mut images| images.swap_remove(0))
}

/// Optimises and writes one kernel: for [`Options::target`], and then for each later architecture on which its
/// code differs. All take the same parameters.
pub fn images(
    mut function: Function,
    locations: &[Location],
    options: &Options,
) -> Result<Vec<Emitted>, Error> {
    ir::verify(&function).map_err(Error::Internal)?;
    let locations = tell_calls_apart(&mut function, locations);
    passes::optimise(&mut function, options).map_err(Error::Internal)?;
    let unfinished = passes::depend_on_architecture(&function).then(|| function.clone());
    let (mut images, mut next) = (Vec::<Emitted>::new(), Some(options.target));
    while let Some(target) = next {
        let architecture = Architecture::new(target);
        if let Some(unfinished) = unfinished.as_ref().filter(|_| !images.is_empty()) {
            function.clone_from(unfinished);
        }
        if images.is_empty() || unfinished.is_some() {
            passes::finish(&mut function, options, &architecture).map_err(Error::Internal)?;
            limits::check(&function).map_err(Error::Limit)?;
        }
        let image = write::write(&function, &locations, options, &architecture);
        if images.first().is_none_or(|first| first.reports == image.reports) {
            images.push(image);
        }
        // A kernel that is tied to one architecture or family has PTX of its own that no other takes.
        next = architecture.next().filter(|_| options.target.suffix.is_none());
    }
    Ok(images)
}

/// Gives each barrier and warp collective a location of its own, which the copies that passes make keep.
fn tell_calls_apart(function: &mut Function, locations: &[Location]) -> Vec<Location> {
    let mut locations = locations.to_vec();
    function.body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if node.kind.is_collective()
                && let Some(location) = locations.get(node.loc.0 as usize).cloned()
            {
                node.loc = ir::Loc(locations.len() as u32);
                locations.push(location);
            }
        }
    });
    locations
}
