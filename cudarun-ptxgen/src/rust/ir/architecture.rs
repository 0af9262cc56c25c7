//! The architecture that an image is being made for.

use std::cell::Cell;

use cudarun_ptx::Target;

/// It remembers what it was asked for and lacks, so a kernel gets another image only where its code would differ.
#[derive(Clone, Debug)]
pub struct Architecture {
    pub target: Target,
    next: Cell<Option<Target>>,
}

impl Architecture {
    pub fn new(target: Target) -> Self {
        Self { target, next: Cell::new(None) }
    }

    /// Whether the image may use what came with `wanted`. Ask only when there is a use for it.
    pub fn has(&self, wanted: Target) -> bool {
        if wanted > self.target {
            self.next.set(Some(self.next.get().map_or(wanted, |next| next.min(wanted))));
            return false;
        }
        wanted.suffix.is_none()
            || self.target.suffix.is_some()
                && wanted.runs_on((self.target.major, self.target.minor))
    }

    /// The oldest later architecture that would have given another answer.
    pub fn next(&self) -> Option<Target> {
        self.next.get()
    }
}

#[test]
fn what_is_tied_to_one_architecture_is_not_inherited() {
    let [hopper, tied, later] = ["sm_90", "sm_90a", "sm_100"].map(|it| Target::parse(it).unwrap());
    let answers = |target| {
        let architecture = Architecture::new(target);
        ([hopper, tied, later].map(|wanted| architecture.has(wanted)), architecture.next())
    };
    assert_eq!(answers(Target::numbered(70)), ([false; 3], Some(hopper)));
    assert_eq!(answers(hopper), ([true, false, false], Some(tied)));
    assert_eq!(answers(tied), ([true, true, false], Some(later)));
    assert_eq!(answers(later), ([true, false, true], None));
}
