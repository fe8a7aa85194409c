//! A document that grows by patches, applied straight to its elements.

use leptos::html;
use leptos::prelude::*;
use protocol::html::{Html, HtmlPatch};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node, Text};

use super::html::decorate;

/// A long reply is cut into parts of this many blocks. Those out of sight are then neither laid out nor painted.
const BLOCKS_PER_PART: u32 = 24;
/// Code that grows is cut into parts too, so that a new line lays out only the last of them.
const BYTES_PER_CODE_PART: usize = 3_000;
const CODE_PART: &str = "code-part";

/// It owns its elements, so it needs no copy of the patches and takes them whether or not it is on screen.
#[derive(Clone, Copy)]
pub struct LiveHtml(StoredValue<Document, LocalStorage>);

impl LiveHtml {
    pub fn new(patches: &[HtmlPatch]) -> Self {
        Self(StoredValue::new_local(Document::from(patches)))
    }

    pub fn apply(self, patches: &[HtmlPatch]) {
        self.0.update_value(|document| document.apply(patches));
    }

    /// Starts over from `patches`, keeping the nodes that come out the same.
    pub fn replace(self, patches: &[HtmlPatch]) {
        self.0.update_value(|document| document.become_like(Document::from(patches)));
    }

    /// It can be in one place at a time.
    pub fn view(self) -> impl IntoView {
        let mount = move |parent: Element| {
            _ = self.0.try_with_value(|document| parent.replace_children_with_node_1(&document.root))
        };
        html::div().class("reply").directive(mount, ())
    }
}

struct Document {
    /// Holds the parts. Patches go to the last one.
    root: Element,
    /// The open elements below the last part.
    stack: Vec<Element>,
    /// The first node of the tail, which runs to the end of the top element.
    tail: Option<Node>,
}

impl From<&[HtmlPatch]> for Document {
    fn from(patches: &[HtmlPatch]) -> Self {
        let mut document = Self { root: element("div", "reply-parts"), stack: Vec::new(), tail: None };
        document.add_part();
        document.apply(patches);
        document
    }
}

impl Document {
    fn top(&self) -> Element {
        self.stack.last().cloned().or_else(|| self.root.last_element_child()).expect("there is always a part")
    }

    fn add_part(&self) {
        _ = self.root.append_child(&element("div", "markdown"));
    }

    /// Call it only where all is settled: between blocks, or in code between lines.
    fn leave_full_part(&mut self) {
        let Some(top) = self.stack.last_mut() else {
            if self.top().child_element_count() >= BLOCKS_PER_PART {
                self.add_part();
            }
            return;
        };
        if let Ok(Some(code)) = top.closest("code")
            && top.text_content().is_some_and(|text| text.len() >= BYTES_PER_CODE_PART)
        {
            *top = element("span", CODE_PART);
            _ = code.append_child(top);
        }
    }

    /// A commit or an open takes over the tail's nodes where it can. What is left of them stays until the end of the
    /// batch, for the next tail to take over, so that a selection in text that merely became final survives.
    fn apply(&mut self, patches: &[HtmlPatch]) {
        let mut spare = None;
        for patch in patches {
            spare = self.tail.take().or(spare);
            if spare.is_none() && adds_nodes(patch) {
                self.leave_full_part();
            }
            match patch {
                HtmlPatch::Commit(html) => spare = morph(&self.top(), spare, &self.parse(html)),
                HtmlPatch::Tail(html) => {
                    let before = spare.as_ref().map_or_else(|| self.top().last_child(), Node::previous_sibling);
                    remove_from(morph(&self.top(), spare.take(), &self.parse(html)));
                    self.tail = before.map_or_else(|| self.top().first_child(), |node| node.next_sibling());
                }
                HtmlPatch::Open { html, depth } => {
                    remove_from(morph(&self.top(), spare.take(), &self.parse(html)));
                    let opened = (0..=*depth).fold(self.top(), |at, _| at.last_element_child().unwrap_or(at));
                    self.stack.push(opened);
                }
                HtmlPatch::Close => {
                    remove_from(spare.take());
                    self.stack.pop();
                }
                HtmlPatch::Clear => {
                    self.stack.clear();
                    remove_from(self.root.first_child().and_then(|first| first.next_sibling()));
                    spare = self.top().first_child();
                }
            }
        }
        remove_from(spare);
    }

    /// Parses as the content of a detached twin of the top element, so that table rows and the like come out right.
    fn parse(&self, html: &Html) -> Element {
        let twin: Element = self.top().clone_node().expect("elements can be cloned").unchecked_into();
        twin.set_inner_html(&html.0);
        decorate(&twin);
        twin
    }

    fn become_like(&mut self, other: Self) {
        let stack: Vec<_> = other.stack.iter().map(|element| position(element)).collect();
        let tail = other.tail.as_ref().map(position);
        remove_from(morph(&self.root, self.root.first_child(), &other.root));
        let find = |position: &Vec<u32>| {
            position.iter().rev().try_fold(Node::from(self.root.clone()), |node, index| node.child_nodes().item(*index))
        };
        self.stack = stack.iter().filter_map(find).map(JsCast::unchecked_into).collect();
        self.tail = tail.as_ref().and_then(find);
    }
}

fn element(tag: &str, class: &str) -> Element {
    let element = document().create_element(tag).expect("the tag is valid");
    element.set_class_name(class);
    element
}

fn adds_nodes(patch: &HtmlPatch) -> bool {
    match patch {
        HtmlPatch::Commit(html) | HtmlPatch::Tail(html) | HtmlPatch::Open { html, .. } => !html.is_empty(),
        HtmlPatch::Close | HtmlPatch::Clear => false,
    }
}

/// The child indexes that lead up from `node` to the top of its tree.
fn position(node: &Node) -> Vec<u32> {
    let index = |node: Node| std::iter::successors(node.previous_sibling(), Node::previous_sibling).count() as u32;
    let ancestors = std::iter::successors(Some(node.clone()), Node::parent_node);
    ancestors.filter(|node| node.parent_node().is_some()).map(index).collect()
}

/// Makes the children of `parent` from `old` on look like those of `model`. Returns the first one left over.
fn morph(parent: &Node, mut old: Option<Node>, model: &Node) -> Option<Node> {
    let mut next = model.first_child();
    while let Some(new) = next {
        next = new.next_sibling();
        let Some(current) = old else {
            _ = parent.append_child(&new);
            continue;
        };
        old = current.next_sibling();
        if !update(&current, &new) {
            _ = parent.replace_child(&new, &current);
        }
    }
    old
}

/// Whether `old` could be made to look like `new`.
fn update(old: &Node, new: &Node) -> bool {
    if old.is_equal_node(Some(new)) {
        return true;
    }
    if let (Some(old), Some(new)) = (old.dyn_ref::<Text>(), new.dyn_ref::<Text>()) {
        update_text(old, &new.data());
        return true;
    }
    let same_tag = old.clone_node().is_ok_and(|shell| shell.is_equal_node(new.clone_node().ok().as_ref()));
    if same_tag {
        remove_from(morph(old, old.first_child(), new));
    }
    same_tag
}

/// Setting the whole text would collapse a selection inside it.
fn update_text(node: &Text, new: &str) {
    let old = node.data();
    let shared = new.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count());
    _ = node.replace_data(new[..shared].encode_utf16().count() as u32, u32::MAX, &new[shared..]);
}

fn remove_from(mut next: Option<Node>) {
    while let Some(node) = next {
        next = node.next_sibling();
        if let Some(parent) = node.parent_node() {
            _ = parent.remove_child(&node);
        }
    }
}
