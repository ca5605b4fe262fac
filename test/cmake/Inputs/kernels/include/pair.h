#pragma once

struct pair {
    int first;
    double second;
};
