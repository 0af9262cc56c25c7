//! Class scores from boosted trees, in which a missing feature goes the node's default way.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const FEATURES: usize = 32;
    const CLASSES: usize = 4;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Node {
        /// A threshold, or a leaf's score.
        pub value: f32,
        /// Zero in a leaf. The right child follows the left.
        pub left: u16,
        pub feature: u8,
        pub missing_goes_right: u8,
    }

    fn predict(tree: &[Node], row: &[f32; FEATURES]) -> f32 {
        let mut node = tree[0];
        while node.left != 0 {
            let x = row[usize::from(node.feature)];
            let right = if x.is_nan() { node.missing_goes_right != 0 } else { x >= node.value };
            node = tree[usize::from(node.left) + usize::from(right)];
        }
        node.value
    }

    #[kernel]
    pub fn forest_predict(
        size: usize,
        nodes: &[Node],
        rows: &[[f32; FEATURES]],
        chances: &mut [[f32; CLASSES]],
    ) {
        let i = thread::index();
        let Some(row) = rows.get(i) else { return };
        let mut scores = [0.0f32; CLASSES];
        for round in nodes.chunks_exact(CLASSES * size) {
            for (score, tree) in scores.iter_mut().zip(round.chunks_exact(size)) {
                *score += predict(tree, row);
            }
        }
        let odds = scores.map(f32::exp);
        let total: f32 = odds.iter().sum();
        chances[i] = odds.map(|part| part / total);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, trees, size) = bench.size((40usize, 8usize, 15usize), (1 << 18, 100, 255));
    let nodes = bench.table(trees * size, |at, random| {
        let (place, value) = (at % size, 0.5 * random.signed());
        let is_leaf = place >= size / 2 || place > 2 && random.below(8) == 0;
        device::Node {
            value,
            left: if is_leaf { 0 } else { 2 * place as u16 + 1 },
            feature: random.below(32) as u8,
            missing_goes_right: random.below(2) as u8,
        }
    })?;
    let rows = bench.repeating(n, |random| {
        [(); 32].map(|()| if random.below(20) == 0 { f32::NAN } else { random.signed() })
    })?;
    let mut chances = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        forest_predict(size, &nodes, &rows, &mut chances),
        [trees * size, n],
        Within(1e-4)
    )
}
