//! Code that asks for its architecture.

use cudarun_ptxgen::rust::backend::{self, Options, PASSES};
use cudarun_ptxgen::rust::ir::*;

use crate::build::Build;

/// Stores 1089 from sm_89 on, 1075 from sm_75 on, and 1000 below that.
fn by_architecture() -> Function {
    let mut build = Build::new();
    for sm in [89, 75] {
        let condition = build.call(Intrinsic::HasSm, &[Value::i32(sm)])[0];
        let outer = build.open();
        build.store(Cell::I32, build.y.at, Value::i32(1000 + sm));
        let body = build.close(outer, End::Return);
        build.push(Kind::If { condition, body });
    }
    build.store(Cell::I32, build.y.at, Value::i32(1000));
    build.finish()
}

#[test]
fn each_answer_has_an_image_with_only_its_own_code() {
    for without in [&[], PASSES] {
        let without = without.iter().map(|&name| name.to_owned()).collect();
        let options = Options { without, verify_each: true, ..Options::default() };
        let images = backend::images(by_architecture(), &[], &options).unwrap().general;
        let summary = images.iter().map(|image| {
            let stored = ["1000", "1075", "1089"].into_iter().filter(|it| image.ptx.contains(it));
            format!("{} {} {}", image.target, image.version, stored.collect::<String>())
        });
        assert_eq!(
            summary.collect::<Vec<_>>(),
            ["sm_70 7.4 1000", "sm_75 7.4 1075", "sm_89 7.8 1089"]
        );
    }
}
