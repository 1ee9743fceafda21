AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

Style/Documentation:
  Exclude:
    - !ruby/regexp /_test\.rb\z/

Metrics/ClassLength:
  Exclude:
    - !ruby/regexp /_test\.rb\z/

Metrics/CyclomaticComplexity:
  Max: 8

Metrics/AbcSize:
  Max: 35

Metrics/MethodLength:
  Max: 15
