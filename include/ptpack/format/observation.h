/* What reading the env showed. It is a fact: rules/observations.c says how much it matters. */
#pragma once

#include "ptpack/format/package.h"

/* All but the rule and the message may be NULL. */
struct pt_observation {
    const char *rule;
    const char *cause; /* which of the rule's cases this is, if it has several: "dangling" */
    const char *file;  /* relative to the env */
    const struct pt_package *package;
    const char *subject; /* the path or name that a remedy would act on */
    const char *message; /* follows the file's name */
    const char *detail;  /* a further sentence */
};

typedef PT_VEC(struct pt_observation) pt_observations;

json_t *pt_observation_to_json(const struct pt_observation *observation);
/* False if it lacks a rule or a message. */
bool pt_observation_from_json(struct pt_arena *arena, const json_t *json,
                              struct pt_observation *observation);
