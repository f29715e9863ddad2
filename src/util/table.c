#include "ptpack/util/table.h"

#include <stdint.h>
#include <string.h>

struct pt_table_slot {
    const char *key;
    const void *value;
    uint32_t hash;
};

static uint64_t mix(uint64_t bits)
{
    bits *= 0x9e3779b97f4a7c15u;
    return bits ^ bits >> 32;
}

/* Eight bytes at a time, as most keys are long paths. */
static uint32_t hash_of(const char *key)
{
    uint64_t hash = 0, word;
    size_t left = strlen(key);
    for (; left >= sizeof word; key += sizeof word, left -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = mix(hash ^ word);
    }
    word = 0;
    for (size_t i = 0; i < left; i++)
        word = word << 8 | (unsigned char)key[i];
    return (uint32_t)mix(mix(hash ^ word));
}

static struct pt_table_slot *slot_for(const struct pt_table *table, const char *key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct pt_table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

void *pt_table_get(const struct pt_table *table, const char *key)
{
    return table->count ? (void *)slot_for(table, key, hash_of(key))->value : NULL;
}

static void grow(struct pt_arena *arena, struct pt_table *table)
{
    struct pt_table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 16;
    table->slots = pt_alloc(arena, table->capacity * sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(table, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void pt_table_put(struct pt_arena *arena, struct pt_table *table, const char *key,
                  const void *value)
{
    if (table->count * 4 >= table->capacity * 3)
        grow(arena, table);
    uint32_t hash = hash_of(key);
    struct pt_table_slot *slot = slot_for(table, key, hash);
    table->count += !slot->key;
    *slot = (struct pt_table_slot){ key, value, hash };
}
