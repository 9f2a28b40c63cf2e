// A fixture for tests that need a GPU. Without one they are skipped, and say why.
#pragma once

#include <gtest/gtest.h>

#include "app/machine/card.hpp"
#include "app/machine/sides.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::test {

template <class Base = testing::Test>
class OnCard : public Base {
 protected:
  void SetUp() override {
    Base::SetUp();
    try {
      card = gpu::open_card(0);
    } catch (const Unavailable& error) {
      // A card that an earlier test has taken down must not pass for a missing one.
      ASSERT_EQ(gpu::card_count(), 0) << error.what();
      GTEST_SKIP() << error.what();
    }
  }

  [[nodiscard]] CardSide& side() const { return *card.side; }
  [[nodiscard]] Sides sides() const { return {nullptr, card.side.get()}; }
  [[nodiscard]] Stream stream() const { return side().target({}).stream; }

  gpu::Card card;
};

}  // namespace photofinish::test
