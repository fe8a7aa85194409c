//! Which files checkpoints leave out: those in dependency and build directories, unless git tracks them.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::disk;
use crate::tracked::TrackedFiles;

const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// Directory names that are used only for generated content.
const GENERATED: &[&str] = &[
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nuxt",
    ".parcel-cache",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".svelte-kit",
    ".terraform",
    ".tox",
    ".turbo",
    ".venv",
    "__pycache__",
    "bower_components",
    "node_modules",
];

/// Files by which a directory of any name declares itself generated.
const GENERATED_MARKERS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];

/// Names that may just as well hold source, each with the manifests whose tools write to it.
const LIKELY_OUTPUT: &[(&str, &[&str])] = &[
    ("build", &["build.gradle", "build.gradle.kts", "package.json", "pyproject.toml", "setup.py"]),
    ("dist", &["package.json", "pyproject.toml", "setup.py"]),
    ("target", &["Cargo.toml", "build.sbt", "pom.xml"]),
];

/// Like `LIKELY_OUTPUT`, but only if an ignore file names the directory.
const OUTPUT_IF_IGNORED: &[(&str, &[&str])] = &[
    (".build", &["Package.swift"]),
    (".dart_tool", &["pubspec.yaml"]),
    (".zig-cache", &["build.zig"]),
    ("Pods", &["Podfile"]),
    ("_build", &["dune-project", "mix.exs", "rebar.config"]),
    ("build", &["CMakeLists.txt", "Makefile", "meson.build", "pubspec.yaml"]),
    ("coverage", &["package.json"]),
    ("deps", &["mix.exs"]),
    ("vendor", &["Gemfile", "composer.json", "go.mod"]),
];

/// Tells whether a directory holds a name.
pub type ContainsName<'a> = &'a dyn Fn(&str) -> bool;

/// What applies to the entries of one directory.
#[derive(Clone, Default)]
pub struct Rules {
    /// `None` outside any repository or `.gitignore`.
    layer: Option<Arc<Layer>>,
    repository: Option<Arc<Path>>,
    /// These two hold for the directory itself or for an ancestor.
    pub is_ignored: bool,
    pub is_generated: bool,
}

struct Layer {
    outer: Rules,
    text: String,
    patterns: Gitignore,
}

/// Compiled patterns by directory, carried from one scan to the next.
#[derive(Default)]
pub struct RuleCache {
    last: HashMap<PathBuf, Arc<Layer>>,
    current: HashMap<PathBuf, Arc<Layer>>,
}

impl RuleCache {
    /// Starts a scan with the rules that a repository around the root sets for it.
    pub fn start(&mut self, root: &Path) -> Rules {
        self.last = std::mem::take(&mut self.current);
        let above: Vec<_> = root.ancestors().collect();
        let top = above.iter().position(|directory| directory.join(".git").exists()).unwrap_or(0);
        let mut rules = Rules::default();
        for pair in above[..=top].windows(2).rev() {
            let (inner, outer) = (pair[0], pair[1]);
            let Ok(directory) = disk::open_root(outer) else { continue };
            rules = self.enter(&rules, outer, &directory, &|name| outer.join(name).exists());
            // A workspace that the repository ignores as a whole is no part of it.
            if rules.ignores(inner, true) {
                return Rules { repository: rules.repository, ..Rules::default() };
            }
        }
        rules
    }

    pub fn enter(&mut self, outer: &Rules, path: &Path, directory: &OwnedFd, has: ContainsName) -> Rules {
        let repository = has(".git");
        if !repository && !has(".gitignore") {
            return outer.clone();
        }
        let outer = match repository {
            true => Rules { repository: Some(path.into()), is_generated: outer.is_generated, ..Rules::default() },
            false => outer.clone(),
        };
        let text =
            [".git/info/exclude", ".gitignore"].map(|name| read_text(directory, name).unwrap_or_default()).join("\n");
        let known = self.last.remove(path).filter(|layer| layer.text == text && layer.outer.same_as(&outer));
        let layer =
            known.unwrap_or_else(|| Arc::new(Layer { patterns: compile(path, &text), outer: outer.clone(), text }));
        self.current.insert(path.to_owned(), layer.clone());
        Rules { layer: Some(layer), ..outer }
    }
}

fn read_text(directory: &OwnedFd, name: &str) -> Option<String> {
    let stat = disk::stat(directory, name).ok()?.filter(|stat| disk::get_file_type(stat).is_file())?;
    let (_, bytes) = disk::load(directory, name.as_ref(), &stat, MAX_IGNORE_FILE_BYTES).ok()?;
    Some(String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).into_owned())
}

fn compile(directory: &Path, text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(directory);
    for line in text.lines() {
        // Like git, skip a line that is no pattern.
        let _ = builder.add_line(None, &escape_braces(line));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The glob library expands `{a,b}`, which git matches literally.
fn escape_braces(pattern: &str) -> String {
    let (mut escaped, mut is_escaped, mut is_in_class) = (String::new(), false, false);
    for character in pattern.chars() {
        match character {
            _ if is_escaped => {}
            '[' | ']' => is_in_class = character == '[',
            '{' | '}' if !is_in_class => escaped.push('\\'),
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
        escaped.push(character);
    }
    escaped
}

impl Rules {
    pub fn same_as(&self, other: &Self) -> bool {
        self.layer.as_ref().map(Arc::as_ptr) == other.layer.as_ref().map(Arc::as_ptr)
    }

    /// `path` is the directory of these rules, or a file in it.
    pub fn excludes(&self, path: &Path, tracked_files: &TrackedFiles) -> bool {
        self.is_generated && !self.is_tracked(path, tracked_files)
    }

    fn is_tracked(&self, path: &Path, tracked_files: &TrackedFiles) -> bool {
        self.repository.as_ref().is_some_and(|repository| tracked_files.contains(repository, path))
    }

    pub fn derive_for_subdirectory(&self, path: &Path, name: &str, has_sibling: ContainsName) -> Self {
        let is_listed = |outputs: &[(&str, &[&str])]| {
            outputs.iter().any(|(output, manifests)| *output == name && manifests.iter().any(|m| has_sibling(m)))
        };
        let is_ignored = self.is_ignored || self.ignores(path, true);
        // Where there is a repository or a `.gitignore`, that says which of the doubtful names are output.
        let is_generated = self.is_generated
            || GENERATED.contains(&name)
            || ((is_ignored || self.layer.is_none()) && is_listed(LIKELY_OUTPUT))
            || (is_ignored && is_listed(OUTPUT_IF_IGNORED));
        Self { is_ignored, is_generated, ..self.clone() }
    }

    pub fn ignores(&self, path: &Path, is_directory: bool) -> bool {
        std::iter::successors(self.layer.as_deref(), |layer| layer.outer.layer.as_deref())
            .map(|layer| layer.patterns.matched(path, is_directory))
            .find(|matched| !matched.is_none())
            .is_some_and(|matched| matched.is_ignore())
    }
}

/// Whether checkpoints leave out the file at this relative path.
pub fn is_excluded(root: &Path, path: &str) -> bool {
    Exclusions::new(root).excludes(path)
}

/// Classifies individual relative paths as a scan would. It reads each directory once.
pub struct Exclusions {
    root: PathBuf,
    tracked_files: Arc<TrackedFiles>,
    cache: RuleCache,
    /// By relative path.
    directories: HashMap<String, Rules>,
}

impl Exclusions {
    pub fn new(root: &Path) -> Self {
        Self::with_tracked_files(root, Arc::default())
    }

    pub fn with_tracked_files(root: &Path, tracked_files: Arc<TrackedFiles>) -> Self {
        Self { root: root.into(), tracked_files, cache: RuleCache::default(), directories: HashMap::new() }
    }

    pub fn excludes(&mut self, relative: &str) -> bool {
        self.get_rules(split_path(relative).0).excludes(&self.root.join(relative), &self.tracked_files)
    }

    pub fn excludes_directory(&mut self, relative: &str) -> bool {
        self.get_rules(relative).excludes(&self.root.join(relative), &self.tracked_files)
    }

    /// As in git, a tracked file is not ignored.
    pub fn is_ignored(&mut self, relative: &str) -> bool {
        let (rules, path) = (self.get_rules(split_path(relative).0), self.root.join(relative));
        (rules.is_ignored || rules.ignores(&path, false)) && !rules.is_tracked(&path, &self.tracked_files)
    }

    fn get_rules(&mut self, directory: &str) -> Rules {
        if !self.directories.contains_key(directory) {
            let rules = self.compute_rules(directory);
            self.directories.insert(directory.into(), rules);
        }
        self.directories[directory].clone()
    }

    fn compute_rules(&mut self, relative: &str) -> Rules {
        let directory = if relative.is_empty() { self.root.clone() } else { self.root.join(relative) };
        let has = |name: &str| directory.join(name).exists();
        let outer = if relative.is_empty() {
            self.cache.start(&directory)
        } else {
            let (parent, name) = split_path(relative);
            let has_sibling = |name: &str| directory.with_file_name(name).exists();
            let mut rules = self.get_rules(parent).derive_for_subdirectory(&directory, name, &has_sibling);
            rules.is_generated = rules.is_generated || is_marked_generated(&has);
            // A scan does not enter it, so a repository inside it has no effect.
            if rules.excludes(&directory, &self.tracked_files) {
                return Rules { is_generated: true, ..Rules::default() };
            }
            rules
        };
        disk::open_root(&directory).map(|open| self.cache.enter(&outer, &directory, &open, &has)).unwrap_or(outer)
    }
}

fn split_path(relative: &str) -> (&str, &str) {
    relative.rsplit_once('/').unwrap_or(("", relative))
}

pub fn is_marked_generated(has: ContainsName) -> bool {
    // Running CMake in place leaves its cache among the sources.
    GENERATED_MARKERS.iter().any(|marker| has(marker)) && !has("CMakeLists.txt")
}
