//! Checks the direction of imports. It reads the sources as text, since the app is only compiled for WebAssembly.
//!
//! A module depends on its submodules, and on every module that it names by a `crate::` or `super::` path. The modules
//! of each directory in the app must form an acyclic graph, which rules out cycles between files and between directories.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The segments after `crate`.
type ModulePath = Vec<String>;
type Sources = BTreeMap<ModulePath, String>;
type Graph<'a> = BTreeMap<&'a [String], BTreeSet<&'a [String]>>;

#[test]
fn the_app_has_no_import_cycle() {
    let mut sources = Sources::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../app/src"), &[], &mut sources);
    assert!(sources.contains_key(&parse_module_path("state::app")), "the app's sources were not found");
    assert_eq!(find_cycle(&sources), None);
}

#[test]
fn the_server_imports_only_from_lower_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let document = fs::read_to_string(root.join("../docs/architecture.md")).unwrap();
    let diagram = document.split_once("## Layers").unwrap().1.split("```").nth(1).unwrap();
    let get_depth = |module: &str| {
        let depth = diagram.lines().position(|row| row.split_whitespace().any(|name| name == module));
        depth.unwrap_or_else(|| panic!("`{module}` is missing from the layers in docs/architecture.md"))
    };
    let mut sources = Sources::new();
    read_sources(&root.join("src"), &[], &mut sources);
    for (module, source) in sources.iter().filter(|(module, _)| module.first().is_some_and(|name| name != "lib")) {
        let depth = get_depth(&module[0]);
        assert!(depth <= get_depth("http") || !source.contains("axum"), "{module:?} imports axum");
        // Inside an inline `mod tests`, `super::` resolves one level too high, so only existing modules count.
        for path in find_imported_paths(module, source).iter().filter(|path| sources.contains_key(&path[..1])) {
            assert!(path[0] == module[0] || get_depth(&path[0]) > depth, "{module:?} imports {path:?}");
        }
    }
}

#[test]
fn cycles_are_detected() {
    #[track_caller]
    fn check(files: &[(&str, &str)], expected: Option<&str>) {
        let sources = files.iter().map(|(module, source)| (parse_module_path(module), source.to_string())).collect();
        assert_eq!(find_cycle(&sources).as_deref(), expected);
    }

    check(&[("a", "use crate::b::B;"), ("b", "// See crate::a."), ("c", "use crate::{a, b};")], None);
    check(&[("a", "use crate::{c::{C, D}, b};"), ("b", "fn f() { super::a::g() }"), ("c", "")], Some("a -> b -> a"));
    check(&[("a", "mod b;"), ("a::b", "use super::Item;")], Some("a -> a::b -> a"));
    // No file is on a cycle here, but the directories are.
    check(
        &[("a::x", "use crate::b::x;"), ("a::y", ""), ("b::x", ""), ("b::y", "use crate::a::y;")],
        Some("a -> b -> a"),
    );
}

fn parse_module_path(text: &str) -> ModulePath {
    text.split("::").map(str::to_owned).collect()
}

fn read_sources(directory: &Path, module: &[String], sources: &mut Sources) {
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let child = [module, &[name.to_owned()]].concat();
        if path.is_dir() {
            read_sources(&path, &child, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let module = if matches!(name, "mod" | "main") { module.to_vec() } else { child };
            sources.insert(module, fs::read_to_string(&path).unwrap());
        }
    }
}

/// Returns the first cycle, formatted as `a -> b -> a`.
fn find_cycle(sources: &Sources) -> Option<String> {
    let mut graph = Graph::new();
    for (module, source) in sources {
        if let Some((_, parent)) = module.split_last() {
            graph.entry(parent).or_default().insert(module);
        }
        for path in find_imported_paths(module, source) {
            // In key order, the last module that is a prefix of `path` is the longest.
            let Some(target) = sources.keys().rfind(|candidate| path.starts_with(candidate)) else { continue };
            // The edge joins the ancestors of both at the depth where their paths diverge.
            let depth = module.iter().zip(target).take_while(|(left, right)| left == right).count() + 1;
            if module != target {
                graph.entry(&module[..depth.min(module.len())]).or_default().insert(&target[..depth.min(target.len())]);
            }
        }
    }
    let mut visited = BTreeSet::new();
    graph.keys().find_map(|module| search_for_cycle(&graph, module, &mut Vec::new(), &mut visited))
}

fn search_for_cycle<'a>(
    graph: &Graph<'a>,
    module: &'a [String],
    stack: &mut Vec<&'a [String]>,
    visited: &mut BTreeSet<&'a [String]>,
) -> Option<String> {
    if let Some(start) = stack.iter().position(|ancestor| *ancestor == module) {
        let names: Vec<_> = stack[start..].iter().chain([&module]).map(|module| module.join("::")).collect();
        return Some(names.join(" -> "));
    }
    if !visited.insert(module) {
        return None;
    }
    stack.push(module);
    let cycle = graph.get(module).into_iter().flatten().find_map(|next| search_for_cycle(graph, next, stack, visited));
    stack.pop();
    cycle
}

/// The absolute form of each `crate::` and `super::` path outside comments. A macro's `$crate::` is its caller's import.
fn find_imported_paths(module: &[String], source: &str) -> Vec<ModulePath> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let mut paths = Vec::new();
    for (index, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if !code[..index].ends_with(|character| is_identifier_character(character) || "$:".contains(character)) {
            expand_use_tree(&code[index..], module.to_vec(), &mut paths);
        }
    }
    paths
}

/// Appends the leaves of the tree at the start of `text`, such as `a::{b, c::D}`. Returns the text after the tree.
fn expand_use_tree<'a>(text: &'a str, mut path: ModulePath, paths: &mut Vec<ModulePath>) -> &'a str {
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.trim_start().starts_with('}') {
            rest = expand_use_tree(rest.trim_start(), path.clone(), paths);
            rest = rest.trim_start_matches(|character| !",}".contains(character)).trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let rest = text.trim_start_matches(is_identifier_character);
    match &text[..text.len() - rest.len()] {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        segment => path.push(segment.to_owned()),
    }
    if let Some(rest) = rest.strip_prefix("::") {
        return expand_use_tree(rest, path, paths);
    }
    paths.push(path);
    rest
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
