//! OpenStreetMap, in up to five passes so that memory follows the survey rather than the file.
//!
//! 1. The nodes near the survey, the ways that use one of those, and the multipolygons that use one of those.
//!    That is one pass over a sorted file, and three over any other.
//! 2. The other ways of those multipolygons.
//! 3. The other nodes of all those ways.
//!
//! `pbf` and `xml` read the two formats, and `shapes` joins what was kept into lines and regions.

mod pbf;
mod shapes;
mod xml;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collector::{Collector, MAX_POINTS};
use crate::element::{Shape, Tags};
use crate::rules::Choice;
use crate::{Error, Skip};
pub(super) use pbf::Pbf;
pub(super) use xml::Xml;

/// In the order of a sorted file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Node,
    Way,
    Relation,
}

const ALL: [Kind; 3] = [Kind::Node, Kind::Way, Kind::Relation];

pub(super) struct Item<'a> {
    id: i64,
    tags: &'a [(&'a str, &'a str)],
    body: Body<'a>,
}

#[derive(Clone, Copy)]
enum Body<'a> {
    /// Its longitude and latitude.
    Node([f64; 2]),
    /// A node's place that is written into a way, out of the file's order.
    WayNode([f64; 2]),
    Way(&'a [i64]),
    /// Those of its members that are ways.
    Relation(&'a [Member]),
}

impl Body<'_> {
    fn kind(self) -> Kind {
        match self {
            Self::Node(_) | Self::WayNode(_) => Kind::Node,
            Self::Way(_) => Kind::Way,
            Self::Relation(_) => Kind::Relation,
        }
    }
}

#[derive(Clone, Copy)]
struct Member {
    way: i64,
    is_inner: bool,
}

type Visit<'a> = &'a mut dyn FnMut(Item) -> Result<(), Error>;

pub(super) trait OsmFile {
    /// Visits at least every item of these kinds, in the file's order.
    fn pass(&mut self, kinds: &[Kind], visit: Visit) -> Result<(), Error>;
}

/// A way or a multipolygon that some rule wants.
struct Wanted<T> {
    id: i64,
    tags: Tags,
    choice: Choice,
    parts: Vec<T>,
}

#[derive(Default)]
struct Extract {
    nodes: FxHashMap<i64, [f64; 2]>,
    /// Every way with a node near the survey, wanted or not.
    near_ways: FxHashSet<i64>,
    ways: Vec<Wanted<i64>>,
    relations: Vec<Wanted<Member>>,
}

pub(super) fn read(file: &mut dyn OsmFile, collector: &mut Collector) -> Result<(), Error> {
    let mut extract = Extract::default();
    let is_sorted = extract.take_near(file, collector)?;
    if !is_sorted {
        // Ways were judged before all their nodes were known.
        extract = Extract { nodes: extract.nodes, ..Extract::default() };
        for kind in [Kind::Way, Kind::Relation] {
            file.pass(&[kind], &mut |item| {
                if item.body.kind() == kind { extract.take(&item, collector) } else { Ok(()) }
            })?;
        }
    }
    extract.ways.sort_by_key(|way| way.id);
    extract.relations.sort_by_key(|relation| relation.id);
    extract.move_tags_to_relations();
    let members = extract.members(file)?;
    extract.take_far_nodes(file, &members)?;

    for Wanted { id, tags, choice, parts } in extract.ways {
        if choice.makes_something() {
            let shape = shapes::of_way(&parts, |node| collector.point(*extract.nodes.get(&node)?));
            collector.keep(format!("way/{id}"), tags, shape, choice)?;
        }
    }
    for Wanted { id, tags, choice, parts } in extract.relations {
        let shape = shapes::of_multipolygon(&parts, &members, |node| collector.point(*extract.nodes.get(&node)?));
        collector.keep(format!("relation/{id}"), tags, shape, choice)?;
    }
    Ok(())
}

impl Extract {
    /// Returns whether the file is sorted. If not, only its nodes have been counted, and only they can be trusted.
    fn take_near(&mut self, file: &mut dyn OsmFile, collector: &mut Collector) -> Result<bool, Error> {
        let mut reached = Kind::Node;
        let mut is_sorted = true;
        let mut skipped_nodes = collector.report.skipped.clone();
        file.pass(&ALL, &mut |item| {
            let kind = item.body.kind();
            if is_sorted && reached == Kind::Node && kind > reached {
                skipped_nodes.clone_from(&collector.report.skipped);
            }
            if is_sorted && kind < reached && !matches!(item.body, Body::WayNode(_)) {
                is_sorted = false;
                collector.report.skipped.clone_from(&skipped_nodes);
            }
            reached = reached.max(kind);
            if is_sorted || kind == Kind::Node { self.take(&item, collector) } else { Ok(()) }
        })?;
        Ok(is_sorted)
    }

    fn take(&mut self, item: &Item, collector: &mut Collector) -> Result<(), Error> {
        let is_near = match item.body {
            Body::Node(place) | Body::WayNode(place) => collector.is_near([place])?,
            Body::Way(nodes) => nodes.iter().any(|node| self.nodes.contains_key(node)),
            Body::Relation(members) => {
                item.tags.contains(&("type", "multipolygon"))
                    && members.iter().any(|member| self.near_ways.contains(&member.way))
            }
        };
        match item.body {
            Body::Way(_) if !is_near && !item.tags.is_empty() => collector.report.skip(Skip::OffSurvey),
            _ if !is_near => {}
            Body::Node(place) | Body::WayNode(place) => _ = self.nodes.insert(item.id, place),
            Body::Way(_) if !self.near_ways.insert(item.id) => return Ok(()),
            _ => {}
        }
        if self.nodes.len() > MAX_POINTS {
            return Err(Error::TooLarge(MAX_POINTS));
        }
        if !is_near || item.tags.is_empty() {
            return Ok(());
        }
        let tags = Tags::from_iter(item.tags.iter().copied());
        let choice = collector.choose(&tags);
        let id = item.id;
        let is_bare = !choice.makes_something() && tags.telling_key().is_none();
        match item.body {
            Body::Relation(members) if choice.makes_something() || is_bare => {
                self.relations.push(Wanted { id, tags, choice, parts: members.into() });
            }
            _ if is_bare => {}
            _ if !choice.makes_something() => collector.pass_over(&tags, choice),
            Body::Way(nodes) => self.ways.push(Wanted { id, tags, choice, parts: nodes.into() }),
            Body::Node(place) => {
                let shape = Shape { points: collector.point(place).into_iter().collect(), ..Shape::default() };
                collector.keep(format!("node/{id}"), tags, shape, choice)?;
            }
            Body::WayNode(_) | Body::Relation(_) => {}
        }
        Ok(())
    }

    /// Before 2017 a multipolygon's tags were often on its ways, even the inner ones.
    fn move_tags_to_relations(&mut self) {
        for relation in &mut self.relations {
            for member in
                relation.parts.iter().filter(|it| !it.is_inner).chain(relation.parts.iter().filter(|it| it.is_inner))
            {
                let Ok(at) = self.ways.binary_search_by_key(&member.way, |way| way.id) else { continue };
                let way = &mut self.ways[at];
                if !relation.choice.makes_something() && !member.is_inner && way.choice.outline.is_some() {
                    relation.tags = way.tags.clone();
                    relation.choice = Choice { line: None, ..way.choice };
                }
                if way.choice.outline.is_some() && way.choice.outline == relation.choice.outline {
                    way.choice = Choice { line: way.choice.line, ..Choice::default() };
                }
            }
        }
        self.relations.retain(|relation| relation.choice.makes_something());
    }

    /// The nodes of each way that a multipolygon uses.
    fn members(&self, file: &mut dyn OsmFile) -> Result<FxHashMap<i64, Vec<i64>>, Error> {
        let wanted: FxHashSet<i64> = self.relations.iter().flat_map(|it| &it.parts).map(|member| member.way).collect();
        let mut members = FxHashMap::default();
        if !wanted.is_empty() {
            file.pass(&[Kind::Way], &mut |item| {
                if let Body::Way(nodes) = item.body
                    && wanted.contains(&item.id)
                {
                    members.insert(item.id, nodes.to_vec());
                }
                Ok(())
            })?;
        }
        Ok(members)
    }

    fn take_far_nodes(&mut self, file: &mut dyn OsmFile, members: &FxHashMap<i64, Vec<i64>>) -> Result<(), Error> {
        let used = self.ways.iter().map(|way| &way.parts).chain(members.values()).flatten();
        let wanted: FxHashSet<i64> = used.copied().filter(|node| !self.nodes.contains_key(node)).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        file.pass(&[Kind::Node], &mut |item| {
            if let Body::Node(place) | Body::WayNode(place) = item.body
                && wanted.contains(&item.id)
            {
                self.nodes.insert(item.id, place);
            }
            Ok(())
        })
    }
}
