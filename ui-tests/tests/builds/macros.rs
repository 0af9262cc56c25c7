//! Refused macros whose messages name a key. A key depends on the file's path, so no snapshot can hold it.

use cudarun_tests::project::{Outcome, Project};

#[test]
fn a_macro_that_an_unseen_one_redefines_is_refused() {
    let project = Project::new(crate::SCRATCH, "redefined-macro", "");
    let check = |call: &str| {
        project.write("src/lib.rs", SOURCE.replace("CALL", call));
        Outcome::of(&mut project.cargo("check"))
    };
    check("").succeeded();
    check("redefine!();").failed_with(&["__the_macro_that_kernels_expand_", "1 previous error"]);
}

const SOURCE: &str = "
    macro_rules! redefine { () => { macro_rules! gain { () => { 2 } } } }

    #[cudarun::kernels]
    pub mod m {
        macro_rules! gain { () => { 1 } }
        CALL

        #[kernel]
        pub fn k(x: &mut [u32]) { x[0] = gain!(); }
    }";
