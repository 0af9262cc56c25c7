use cudarun::prelude::*;

#[kernels]
mod lists {
    pub struct Node<'a> {
        pub value: u32,
        pub next: Option<&'a Node<'a>>,
    }

    #[kernel]
    pub fn first(node: Node, out: &mut u32) {
        *out = node.value;
    }
}

fn main() {}
