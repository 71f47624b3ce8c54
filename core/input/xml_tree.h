/* xml_tree.h - parse one XML document into a tree, within the limits of tree.h.
 *
 * Attributes and child elements alike become the entries of a mapping, in order, and may repeat. An
 * element with neither is a scalar. Entities cannot be declared, so nothing is fetched or expanded.
 */
#ifndef CV_CORE_INPUT_XML_TREE_H
#define CV_CORE_INPUT_XML_TREE_H

#include "core/file.h"
#include "core/input/tree.h"

/* Whether the first thing in a file is a tag. */
bool cv_is_xml(cv_bytes bytes);

/* The root's key is its tag. Each node's file is a copy of `name`. */
convoy_status cv_parse_xml(cv_arena *arena, const char *name, cv_bytes bytes, cv_node **root,
                           convoy_error *error);

#endif
