//! Searches in the tables that the compiler makes. Only it calls these.

/// `edges` are the code points at which a property starts or stops to hold.
pub fn is_inside(code: u32, edges: &[u32]) -> bool {
    edges.partition_point(|&edge| edge <= code) % 2 == 1
}

/// Each row is a character that changes, and what it becomes.
pub fn changed(code: u32, rows: &[[u32; 4]]) -> [u32; 3] {
    match rows.get(rows.partition_point(|row| row[0] < code)) {
        Some(&[from, first, second, third]) if from == code => [first, second, third],
        _ => [code, 0, 0],
    }
}
