/* The model's objects point at each other, so their names are declared together. */
#pragma once

typedef struct KsBudget KsBudget;
typedef struct KsClaim KsClaim;
typedef struct KsCluster KsCluster;
typedef struct KsGroup KsGroup;
typedef struct KsNode KsNode;
typedef struct KsOwner KsOwner;
typedef struct KsPod KsPod;
typedef struct KsQuery KsQuery;
typedef struct KsTemplate KsTemplate;
typedef struct KsVolume KsVolume;
typedef struct KsWorkload KsWorkload;
