//! Imports point down the layers of docs/architecture.md, and form no cycle among files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use kolmos::data::Source;

/// The segments of a path, from the crate's root if it names a module.
type ItemPath = Vec<String>;

struct Module {
    /// The source without comments and unit tests.
    code: String,
    /// The paths that it imports or writes out.
    imports: Vec<ItemPath>,
    /// The paths that it re-exports. These forward a name and depend on nothing.
    exports: Vec<ItemPath>,
}

/// Returns the paths in a use tree such as `a::{b, c::{self, d}}`.
fn expand_use_tree(tree: &str) -> Vec<ItemPath> {
    let (mut paths, mut path, mut prefix_lengths) = (Vec::new(), Vec::new(), vec![0]);
    for piece in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (names, delimiter) = piece.split_at(piece.len() - 1);
        let segments = names.split("::").filter_map(|name| name.split_whitespace().next());
        path.extend(segments.map(String::from));
        if delimiter == "{" {
            prefix_lengths.push(path.len());
            continue;
        }
        paths.extend((!names.trim().is_empty()).then(|| path.clone()));
        prefix_lengths.truncate(prefix_lengths.len() - usize::from(delimiter == "}"));
        path.truncate(*prefix_lengths.last().unwrap());
    }
    paths
}

fn parse_module(text: &str) -> Module {
    let lines = text.split("#[cfg(test)]\nmod ").next().unwrap().lines();
    let code = Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//"))).join("\n");
    let (mut imports, mut exports) = (Vec::new(), Vec::new());
    for statement in code.split(';') {
        let start = statement.match_indices("use ").find_map(|(offset, _)| {
            let visibility = statement[..offset].rsplit('\n').next().unwrap().trim();
            let is_export = visibility.starts_with("pub") && !visibility.contains("fn ");
            let is_in_string = statement[offset..].contains('"');
            (!is_in_string && (is_export || visibility.is_empty()))
                .then_some((offset + "use ".len(), is_export))
        });
        match start {
            Some((offset, true)) => exports.extend(expand_use_tree(&statement[offset..])),
            Some((offset, false)) => imports.extend(expand_use_tree(&statement[offset..])),
            None => {
                let statement = statement.replace("pub(in crate::", "");
                let words = statement.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
                imports.extend(words.filter(|word| word.contains("::")).flat_map(expand_use_tree));
            }
        }
    }
    Module { code, imports, exports }
}

fn read_modules() -> BTreeMap<ItemPath, Module> {
    let sources = Source::expand_path(Path::new("src")).into_iter().map(Result::unwrap);
    let modules = sources.filter_map(|source| {
        let name = source.name().strip_suffix(".rs")?.to_owned();
        let mut path = Vec::from_iter(name.split('/').skip(1).map(String::from));
        path.pop_if(|last| matches!(last.as_str(), "mod" | "lib"));
        let module = parse_module(&String::from_utf8(source.read().unwrap()).unwrap());
        (path != ["main"]).then_some((path, module))
    });
    modules.collect()
}

/// Returns the module that defines the item at `path`, as written in `origin`, unless it is in
/// another crate.
fn resolve_path(
    modules: &BTreeMap<ItemPath, Module>,
    origin: &ItemPath,
    path: &ItemPath,
) -> Option<ItemPath> {
    let mut module = origin.clone();
    for (index, segment) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let mut exports = modules[&module].exports.iter();
                let export = exports.find(|export| export.last() == Some(segment));
                return export
                    .and_then(|export| resolve_path(modules, &module, export))
                    .or(Some(module));
            }
        }
    }
    Some(module)
}

/// Returns the modules that each module depends on.
fn build_import_graph() -> BTreeMap<ItemPath, BTreeSet<ItemPath>> {
    let modules = read_modules();
    let list_dependencies = |(name, module): (&ItemPath, &Module)| {
        let targets = module.imports.iter().filter_map(|path| resolve_path(&modules, name, path));
        (name.clone(), targets.filter(|target| target != name).collect())
    };
    modules.iter().map(list_dependencies).collect()
}

/// Returns the top-level modules in the order of the table of layers, from the top.
fn read_layers() -> Vec<&'static str> {
    let page = include_str!("../../docs/architecture.md");
    let section = page.split("\n## ").find(|section| section.starts_with("Layers")).unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

#[test]
fn use_trees_expand_to_their_paths() {
    let paths = expand_use_tree("a::{b, c::{self, d as e},\n f,\n}").into_iter();
    let paths = Vec::from_iter(paths.map(|path| path.join("::")));
    assert_eq!(paths, ["a::b", "a::c::self", "a::c::d", "a::f"]);
}

#[test]
fn imports_point_down_the_layers() {
    let (layers, graph) = (read_layers(), build_import_graph());
    let find_depth = |module: &ItemPath| {
        let depth = layers.iter().position(|layer| *layer == module[0]);
        depth.unwrap_or_else(|| panic!("{} is not in the table of layers", module[0]))
    };
    let edges = graph.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
    let edges = Vec::from_iter(edges.filter(|(from, to)| !from.is_empty() && !to.is_empty()));
    assert!(edges.len() > graph.len(), "the imports were not parsed");
    let upward =
        Vec::from_iter(edges.iter().filter(|(from, to)| find_depth(from) > find_depth(to)));
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn files_have_no_import_cycle() {
    // Removing each file that has no remaining dependency, or no remaining user, leaves the cycles.
    let mut graph = build_import_graph();
    loop {
        let files = BTreeSet::from_iter(graph.keys().cloned());
        let used_files = BTreeSet::from_iter(graph.values().flatten().cloned());
        graph.retain(|file, targets| used_files.contains(file) && !targets.is_disjoint(&files));
        if graph.len() == files.len() {
            break;
        }
    }
    assert!(graph.is_empty(), "{:?}", Vec::from_iter(graph.keys().map(|path| path.join("::"))));
}

#[test]
fn only_requests_and_front_ends_know_of_flags() {
    let words = include_str!("../../docs/commands.md").split_whitespace();
    let flags = BTreeSet::from_iter(words.filter(|word| word.len() > 2 && word.starts_with("--")));
    assert!(flags.contains("--range"));
    for (path, module) in read_modules() {
        if !path.first().is_some_and(|layer| ["api", "cli", "python"].contains(&layer.as_str())) {
            let mut words = module.code.split(|c: char| !c.is_alphanumeric() && c != '-');
            let has_flag = words.any(|word| flags.contains(word));
            assert!(!has_flag && !module.code.contains("clap"), "{}", path.join("::"));
        }
    }
}
