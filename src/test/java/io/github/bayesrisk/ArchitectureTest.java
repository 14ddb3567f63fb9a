package io.github.bayesrisk;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.GeneralCodingRules;
import io.github.bayesrisk.internal.linalg.dense.KernelChoice;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "io.github.bayesrisk";
  private static final List<String> ORDER =
      Stream.of(
              ".limits",
              ".internal.support",
              ".internal.linalg",
              ".internal.linalg.transform",
              ".internal.linalg.dense",
              ".internal.linalg.openblas",
              ".linalg",
              ".data",
              ".internal.samples",
              ".internal.covariance",
              ".internal.singular",
              ".internal.noise",
              ".forward",
              ".internal.solve",
              ".internal.bounded",
              ".internal.moments",
              ".internal.lowrank",
              ".internal.heldout",
              ".internal.prior",
              "",
              ".internal.access",
              ".design",
              ".baseline",
              ".restore",
              ".internal.mixture",
              ".internal.local",
              ".mixture",
              ".internal.graph",
              ".graph",
              ".internal.network",
              ".neural",
              ".spark",
              ".internal.io",
              ".internal.io.arrays",
              ".internal.io.images",
              ".internal.io.tables",
              ".internal.io.models",
              ".io",
              ".eval",
              ".examples")
          .map(name -> ROOT + name)
          .toList();
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  @Test
  void aPackageUsesOnlyThoseBeforeIt() {
    assertThat(CLASSES.stream().map(JavaClass::getPackageName)).isSubsetOf(ORDER);
    for (int i = 0; i < ORDER.size() - 1; i++) {
      ArchRuleDefinition.noClasses()
          .that()
          .resideInAPackage(ORDER.get(i))
          // It loads the back end that implements its own package's contract.
          .and()
          .doNotBelongToAnyOf(KernelChoice.class)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(ORDER.subList(i + 1, ORDER.size()).toArray(String[]::new))
          .allowEmptyShould(true)
          .check(CLASSES);
    }
  }

  @Test
  void onlyLinalgAndNeuralKnowTheBackEnds() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + ".internal.linalg..", ROOT + ".neural")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.bytedeco..", "org.ejml..decomposition..", "org.ejml..factory..")
        .check(CLASSES);
  }

  @Test
  void examplesUseThePublicApiAlone() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideInAPackage(ROOT + ".examples")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ROOT + ".internal..")
        .check(CLASSES);
  }

  @Test
  void noPublicSignatureMentionsAnInternalType() {
    assertThat(
            CLASSES.stream()
                .filter(type -> !type.getPackageName().contains(".internal"))
                .filter(ArchitectureTest::isVisible)
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(
                    member ->
                        member.getAllInvolvedRawTypes().stream()
                            .anyMatch(
                                type -> type.getPackageName().startsWith(ROOT + ".internal"))))
        .isEmpty();
  }

  private static boolean isVisible(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(ArchitectureTest::isVisible).orElse(true);
  }

  @Test
  void theLibraryPrintsNothingAndOpensNoConnection() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".examples")
        .and()
        .doNotBelongToAnyOf(Progress.class)
        .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
        .check(CLASSES);
    ArchRuleDefinition.noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.net..")
        .check(CLASSES);
  }
}
