//! Tests distances and trees against synthetic inputs and known relationships.

use std::collections::BTreeSet;
use std::fs;

use kolmos::Sequence;
use kolmos::distance::{DistanceEstimator, Distances, Tree};
use proptest::prelude::*;
use tempfile::tempdir;

use crate::support::{
    build_kolmos_command, create_seeded_config, generate_random_bytes, get_stderr,
    load_corpus_files, parse_json_lines, resolve_data_path,
};

const PROSE: &[u8] = include_bytes!("../../corpora/samples/prose.txt");

fn compute_distance(x: &[u8], y: &[u8]) -> f64 {
    let names = vec!["x".into(), "y".into()];
    DistanceEstimator::default().compare(names, &[x.into(), y.into()]).unwrap().matrix[0][1]
}

/// Computes the length of the path between each pair of leaves.
fn compute_path_lengths(tree: &Tree, leaf_count: usize) -> Vec<Vec<f64>> {
    let (descendants, visits) = (collect_descendant_leaves(tree, leaf_count), tree.traverse());
    let path_length = |a, b| {
        let on_path = visits.iter().filter(|visit| {
            descendants[visit.node].contains(&a) != descendants[visit.node].contains(&b)
        });
        on_path.map(|visit| visit.length).sum()
    };
    (0..leaf_count).map(|a| (0..leaf_count).map(|b| path_length(a, b)).collect()).collect()
}

fn collect_descendant_leaves(tree: &Tree, leaf_count: usize) -> Vec<BTreeSet<usize>> {
    let mut descendants = vec![BTreeSet::new(); 2 * leaf_count];
    for visit in tree.traverse().iter().rev() {
        descendants[visit.node].extend((visit.node < leaf_count).then_some(visit.node));
        let node_leaves = descendants[visit.node].clone();
        descendants[visit.parent].extend(node_leaves);
    }
    descendants
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    /// Each new leaf is attached to the branch of an earlier leaf, which keeps the matrix a tree
    /// metric.
    #[test]
    fn neighbour_joining_recovers_any_tree(insertions in prop::collection::vec((any::<prop::sample::Index>(), 0.0..1.0, 0.0..1.0), 1..12)) {
        let mut matrix = vec![vec![0.0]];
        for (index, sibling_length, leaf_length) in insertions {
            let sibling = index.index(matrix.len());
            let mut row: Vec<f64> = matrix[sibling].iter().map(|distance| distance + leaf_length).collect();
            row[sibling] += sibling_length;
            for (other, &distance) in row.iter().enumerate() {
                matrix[other].push(distance);
                matrix[other][sibling] += sibling_length;
                matrix[sibling][other] += sibling_length;
            }
            matrix[sibling][sibling] = 0.0;
            matrix.push([row, vec![0.0]].concat());
        }
        let actual = compute_path_lengths(&Tree::from_distances(&matrix), matrix.len());
        for (actual, expected) in actual.iter().flatten().zip(matrix.iter().flatten()) {
            prop_assert!((actual - expected).abs() < 1e-9);
        }
    }
}

#[test]
fn identical_inputs_are_at_distance_zero() {
    for input in [&b""[..], b"two words", PROSE] {
        assert_eq!(compute_distance(input, input), 0.0);
    }
}

#[test]
fn one_changed_byte_is_a_small_distance() {
    for input in
        [generate_random_bytes(1, 1000), PROSE.to_vec(), generate_random_bytes(2, 1000).repeat(300)]
    {
        let mut changed = input.clone();
        changed[input.len() / 3] ^= 1;
        assert!((1e-9..=0.03).contains(&compute_distance(&input, &changed)));
    }
}

#[test]
fn unrelated_random_inputs_are_at_distance_one() {
    for size in [20, 1000, 50_000] {
        assert!((0.98..=1.0).contains(&compute_distance(
            &generate_random_bytes(1, size),
            &generate_random_bytes(2, size)
        )));
    }
}

#[test]
fn inputs_that_share_half_are_at_distance_one_half() {
    let [shared, x_only, y_only] = [1, 2, 3].map(|seed| generate_random_bytes(seed, 10_000));
    let actual = compute_distance(&[&shared[..], &x_only].concat(), &[y_only, shared].concat());
    assert!((0.49..0.53).contains(&actual), "{actual}");
}

#[test]
fn submatrix_lengths_equal_those_of_the_full_matrix() {
    let inputs: Vec<Sequence> = PROSE.windows(900).step_by(400).take(4).map(Into::into).collect();
    for code in [None, Some("ppmd".to_string())] {
        let estimator = DistanceEstimator { code, ..DistanceEstimator::default() };
        let (full, submatrix) = (
            estimator.compute_lengths(&inputs, &inputs).unwrap(),
            estimator.compute_lengths(&inputs[1..2], &inputs[2..]).unwrap(),
        );
        assert_eq!(
            (&submatrix.unconditional[..], &submatrix.pairwise[0][..]),
            (&full.unconditional[2..], &full.pairwise[1][2..])
        );
    }
}

#[test]
fn fasta_is_read_as_bases_and_special_characters_in_names_are_escaped() {
    let directory = tempdir().unwrap();
    let files = [
        ("it's (a), b", ">one\r\nACGTTGCA\r\nGGAT\r\n"),
        ("=x<y>", "\u{FEFF}>two\nacgttg\ncaggat"),
        ("z", "> quoted\n> mail"),
    ];
    files.iter().for_each(|(name, text)| fs::write(directory.path().join(name), text).unwrap());
    let mut command = build_kolmos_command("distance --json --tree t.nwk --plot p.svg");
    let result = &parse_json_lines(
        &command.args(files.map(|file| file.0)).current_dir(&directory).assert().success(),
    )[0];
    assert_eq!(result["matrix"][0][1], 0.0);
    // Quoted email is not FASTA; all it has in common with these bases is lowercase letters.
    assert!(result["matrix"][0][2].as_f64() > Some(0.9));
    let read_file = |name| fs::read_to_string(directory.path().join(name)).unwrap();
    assert_eq!(read_file("t.nwk").trim_end(), result["newick"]);
    assert!(
        read_file("t.nwk").contains("'it''s (a), b':0.0")
            && read_file("p.svg").contains("=x&lt;y&gt;")
    );
}

#[test]
fn one_sequence_is_at_distance_zero_from_itself_in_every_format() {
    let bases = generate_random_bytes(1, 70_000).into_iter().map(|byte| b"ACGT"[byte as usize % 4]);
    let bases = String::from_iter(bases.map(char::from));
    let wrapped = Vec::from_iter(bases.as_bytes().chunks(60)).join(&b'\n');
    let fasta = format!(">one\n{bases}\n").into_bytes();
    let files = [
        ("a.fa.zst", zstd::encode_all(fasta.as_slice(), 1).unwrap()),
        ("b.fa", fasta),
        ("c.fastq", format!("@read\n{bases}\n+\n{}\n", "I".repeat(bases.len())).into_bytes()),
        ("d.txt", wrapped.to_ascii_lowercase()),
    ];
    let directory = tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(directory.path().join(name), bytes).unwrap());
    let run = build_kolmos_command("distance . --json").current_dir(&directory).assert().success();
    assert_eq!(parse_json_lines(&run)[0]["matrix"], serde_json::json!(vec![[0.0; 4]; 4]));
}

#[test]
fn records_and_columns_are_separate_inputs() {
    for (arguments, text, expected_names) in [
        ("distance - --json", ">a x\nACGT\n>b\nacgt\n>c\nGGTCA\n", ["a", "b", "c"]),
        ("distance - --json --column all", "a,b,c\n1,1,7\n2,2,5\n3,3,\n", ["-:a", "-:b", "-:c"]),
    ] {
        let run = build_kolmos_command(arguments).write_stdin(text).assert().success();
        let result = &parse_json_lines(&run)[0];
        assert_eq!(result["names"], serde_json::json!(expected_names));
        assert_eq!(result["matrix"][0][1], 0.0);
        assert!(result["matrix"][0][2].as_f64() > Some(0.0));
    }
}

#[test]
fn a_compressor_rejects_inputs_larger_than_its_window() {
    let directory = tempdir().unwrap();
    ["a", "b"].iter().for_each(|name| {
        fs::write(directory.path().join(name), generate_random_bytes(1, 40_000)).unwrap()
    });
    let run = |code: &str| {
        build_kolmos_command(&format!("distance --json a b --code {code}"))
            .current_dir(&directory)
            .assert()
    };
    assert!(get_stderr(&run("deflate").code(2)).contains("a: deflate finds matches only within"));
    assert!(parse_json_lines(&run("lzma").success())[0]["matrix"][0][1].as_f64() < Some(0.03));
}

/// Returns the distances within a corpus, the rows of its `labels` file, and a function from a file
/// stem to its input index.
fn load_labelled_corpus(
    name: &str,
    labels: &str,
) -> (Distances, Vec<(String, String)>, impl Fn(&str) -> usize + use<>) {
    let (names, inputs): (Vec<_>, Vec<_>) = load_corpus_files(name).into_iter().unzip();
    let labels = fs::read_to_string(resolve_data_path(labels)).unwrap();
    let rows = labels
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once('\t'))
        .map(|(a, b)| (a.into(), b.into()))
        .collect();
    let distances = DistanceEstimator::default().compare(names.clone(), &inputs).unwrap();
    (distances, rows, move |stem: &str| {
        names
            .iter()
            .position(|name| name.contains(&format!("/{}.txt", stem.trim_end_matches(".txt"))))
            .unwrap()
    })
}

fn count_nearest_neighbours_in_group(distances: &Distances, group: &BTreeSet<usize>) -> usize {
    let find_nearest = |&input: &usize| {
        let row = &distances.matrix[input];
        (0..row.len()).filter(|&other| other != input).min_by(|&a, &b| row[a].total_cmp(&row[b]))
    };
    group.iter().filter_map(find_nearest).filter(|nearest| group.contains(nearest)).count()
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn mitochondrial_genomes_recover_mammal_clades() {
    let (distances, rows, find_index) = load_labelled_corpus("mammals", "labels/mammal-clades.tsv");
    let clades: Vec<BTreeSet<_>> =
        rows.iter().map(|(_, members)| members.split(' ').map(&find_index).collect()).collect();
    let count = distances.names.len();
    let splits = collect_descendant_leaves(&distances.tree, count);
    let is_split = |clade: &&BTreeSet<_>| {
        splits.iter().any(|side| {
            side == *clade || side.len() + clade.len() == count && side.is_disjoint(clade)
        })
    };
    assert!(clades.iter().filter(is_split).count() >= 18);
    assert!(
        clades[..7]
            .iter()
            .map(|clade| count_nearest_neighbours_in_group(&distances, clade))
            .sum::<usize>()
            >= 28
    );
}

#[test]
#[ignore = "needs KOLMOS_DATA"]
fn a_language_is_nearest_to_its_own_family() {
    let (distances, rows, find_index) =
        load_labelled_corpus("udhr", "labels/language-families.tsv");
    let families: BTreeSet<_> =
        rows.iter().map(|row| &row.1).filter(|&family| family != "none").collect();
    let members = |family: &String| {
        rows.iter().filter(|row| row.1 == *family).map(|row| find_index(&row.0)).collect()
    };
    assert!(
        families
            .into_iter()
            .map(|family| count_nearest_neighbours_in_group(&distances, &members(family)))
            .sum::<usize>()
            >= 37
    );
}
