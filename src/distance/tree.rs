//! Trees from distances, by Saitou and Nei's neighbour joining.

use super::neighbours::NeighbourMatrix;

/// A tree whose first nodes are the inputs, rooted at the midpoint of its longest path.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// Each node's neighbours, with the length of the branch to each.
    branches: Vec<Vec<(usize, f64)>>,
    leaf_count: usize,
}

/// A node visited by a depth-first traversal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Visit {
    /// The input's index, or a higher index for an internal node.
    pub node: usize,
    /// The parent node, or the node itself at the start of the traversal.
    pub parent: usize,
    /// The length of the branch from the parent.
    pub length: f64,
    /// The distance from the start node.
    pub depth: f64,
}

impl Tree {
    /// Builds the tree of a symmetric distance `matrix` with at least two rows. Branch lengths are
    /// never negative.
    pub fn from_distances(matrix: &[Vec<f64>]) -> Self {
        let mut tree = Self { branches: vec![Vec::new(); matrix.len()], leaf_count: matrix.len() };
        let (mut nodes, mut neighbours) =
            (Vec::from_iter(0..matrix.len()), NeighbourMatrix::new(matrix));
        while nodes.len() > 2 {
            let (i, j) = neighbours.find_closest_pair();
            let [first_length, second_length] = neighbours.merge(i, j);
            nodes[i] =
                tree.add_internal_node([(nodes[i], first_length), (nodes[j], second_length)]);
            nodes.swap_remove(j);
        }
        tree.add_branch(nodes[0], nodes[1], neighbours.distance(0, 1).max(0.0));
        tree.root_at_midpoint();
        tree
    }

    fn add_branch(&mut self, a: usize, b: usize, length: f64) {
        self.branches[a].push((b, length));
        self.branches[b].push((a, length));
    }

    /// Adds a node with a branch to each of `ends`, and returns its index.
    fn add_internal_node(&mut self, ends: [(usize, f64); 2]) -> usize {
        let node = self.branches.len();
        self.branches.push(Vec::new());
        ends.into_iter().for_each(|(end, length)| self.add_branch(node, end, length));
        node
    }

    fn root_at_midpoint(&mut self) {
        let find_farthest = |visits: &[Visit]| {
            *visits[1..]
                .iter()
                .max_by(|a, b| a.depth.total_cmp(&b.depth))
                .expect("the tree has at least two nodes")
        };
        let visits = self.traverse_from(find_farthest(&self.traverse_from(0)).node);
        let mut cut = find_farthest(&visits);
        let half = cut.depth / 2.0;
        // The traversal visits parents before their children.
        for visit in visits[1..].iter().rev() {
            if visit.node == cut.parent && visit.depth >= half {
                cut = *visit;
            }
        }
        self.branches[cut.node].retain(|&(end, _)| end != cut.parent);
        self.branches[cut.parent].retain(|&(end, _)| end != cut.node);
        let child_length = (cut.depth - half).min(cut.length);
        self.add_internal_node([(cut.parent, cut.length - child_length), (cut.node, child_length)]);
    }

    fn traverse_from(&self, start: usize) -> Vec<Visit> {
        let (mut visits, mut stack) =
            (Vec::new(), vec![Visit { node: start, parent: start, length: 0.0, depth: 0.0 }]);
        while let Some(visit) = stack.pop() {
            let children =
                self.branches[visit.node].iter().rev().filter(|&&(node, _)| node != visit.parent);
            stack.extend(children.map(|&(node, length)| Visit {
                node,
                parent: visit.node,
                length,
                depth: visit.depth + length,
            }));
            visits.push(visit);
        }
        visits
    }

    /// Returns every node in depth-first order from the root. Each internal node has two children.
    pub fn traverse(&self) -> Vec<Visit> {
        self.traverse_from(self.branches.len() - 1)
    }

    /// Formats the tree in Newick format, with `names` at its leaves.
    pub fn to_newick(&self, names: &[String]) -> String {
        let mut subtrees: Vec<String> = Vec::new();
        for Visit { node, parent, length, .. } in self.traverse().into_iter().rev() {
            let subtree = if node < self.leaf_count {
                format_label(&names[node])
            } else {
                let children = subtrees.split_off(subtrees.len() - 2);
                format!("({},{})", children[1], children[0])
            };
            subtrees.push(if node == parent {
                subtree + ";"
            } else {
                format!("{subtree}:{length:.6}")
            });
        }
        subtrees.concat()
    }
}

/// Formats `name` as a Newick label, quoted if necessary. An unquoted underscore would be read as a
/// space.
fn format_label(name: &str) -> String {
    let is_plain = !name.is_empty()
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "./-".contains(character));
    if is_plain {
        name.into()
    } else {
        format!("'{}'", name.replace(char::is_control, " ").replace('\'', "''"))
    }
}
